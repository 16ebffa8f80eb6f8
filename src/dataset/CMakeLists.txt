target_sources(voxmarch_objects PRIVATE axes.c geometry.c jobs.c source.c storage.c voxels.c)
