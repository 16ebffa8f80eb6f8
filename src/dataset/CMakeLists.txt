target_sources(voxmarch_objects PRIVATE
    dataset.c geometry.c jobs.c selection.c source.c storage.c voxels.c)
