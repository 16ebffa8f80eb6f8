target_sources(voxmarch_objects PRIVATE pending.c)
