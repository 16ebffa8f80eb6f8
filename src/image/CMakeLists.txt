target_sources(voxmarch_objects PRIVATE image.c png.c)
