target_sources(voxmarch_objects PRIVATE
    names.c
    png_slice.c
    slices.c)
