target_sources(voxmarch_objects PRIVATE
    budget.c
    choices.c
    element.c
    folder.c
    geometry.c
    jobs.c
    page_shape.c
    paths.c
    samples.c
    units.c
    words.c)
