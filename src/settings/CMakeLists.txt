target_sources(voxmarch_objects PRIVATE kinds.c table.c)
