target_sources(voxmarch_objects PRIVATE image.c legacy.c vti.c)
