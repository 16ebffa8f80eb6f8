target_sources(voxmarch_objects PRIVATE palette.c table.c table_file.c)
