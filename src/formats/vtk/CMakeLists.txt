target_sources(voxmarch_objects PRIVATE
    blocks.c
    image.c
    legacy.c
    vti.c)
