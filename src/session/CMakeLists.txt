target_sources(voxmarch_objects PRIVATE
    document.c
    histogram.c
    navigation.c
    opening.c
    progressive.c
    raw_shapes.c
    resources.c
    saving.c
    session.c
    tasks.c)
