target_sources(voxmarch_objects PRIVATE
    names.c
    pictures.c
    slices.c)
