target_sources(voxmarch_objects PRIVATE
    brick_grid.c
    choice.c
    compositing.c
    cpu_backend.c
    frame_setup.c
    light_setup.c
    passes.c
    pick.c
    renderer.c
    residency.c
    skip_setup.c
    table.c)
if(VOXMARCH_HAS_CUDA)
    target_sources(voxmarch_objects PRIVATE gpu_backend.c gpu_device.c gpu_interop.c gpu_texture.c
        gpu_upload.c gpu_watchdog.c)
else()
    target_sources(voxmarch_objects PRIVATE gpu_absent.c)
endif()
