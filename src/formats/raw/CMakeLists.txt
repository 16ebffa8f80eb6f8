target_sources(voxmarch_objects PRIVATE dat.c foreign.c guess_dims.c guess_type.c names.c raw.c)
