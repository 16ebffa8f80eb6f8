target_sources(voxmarch_objects PRIVATE
    clip.c
    settings.c
    table.c
    values.c)
