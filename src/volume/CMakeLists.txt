target_sources(voxmarch_objects PRIVATE
    chunks.c
    counting.c
    levels.c
    statistics.c
    stored.c
    survey.c
    types.c
    volume.c)
