target_sources(voxmarch_objects PRIVATE
    boxes.c
    chunks.c
    counting.c
    creation.c
    levels.c
    paging.c
    reduce.c
    statistics.c
    stored.c
    survey.c
    types.c
    volume.c)
