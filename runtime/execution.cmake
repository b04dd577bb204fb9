target_sources(kiln_platform PRIVATE
    api/buffer_commands.c api/checks.c api/event.c api/image.c api/image_commands.c api/kernel_arguments.c
    api/launch.c api/mem.c api/queue.c api/sampler.c
    core/bindings.c core/blit.c core/command.c core/drive.c core/event.c core/launch.c core/map.c core/mem.c
    core/pixel.c core/queue.c core/sampler.c core/scheduler.c core/status.c core/storage.c core/stream.c
    core/transfer.c)
