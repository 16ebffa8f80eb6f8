target_sources(voxmarch_objects PRIVATE
    budget.c
    choices.c
    element.c
    folder.c
    geometry.c
    jobs.c)
