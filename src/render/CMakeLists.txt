target_sources(voxmarch_objects PRIVATE
    cache.c cpu_backend.c frame_setup.c layer_setup.c passes.c pick.c renderer.c table.c)
if(VOXMARCH_HAS_CUDA)
    target_sources(voxmarch_objects PRIVATE gpu_backend.c gpu_device.c gpu_voxels.c)
else()
    target_sources(voxmarch_objects PRIVATE gpu_absent.c)
endif()
