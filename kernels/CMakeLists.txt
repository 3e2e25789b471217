add_library(oresight_kernels
    cells.cpp
    host.cpp
    mask.cpp
    self_test.cpp
    cpu/cpu_backend.cpp
    cpu/helper_pool.cpp
    cpu/sieve.cpp
    cpu/solid_cells.cpp
    cpu/stages.cpp
    cpu/strip.cpp
    cpu/swatches.cpp
    opencl/api.cpp
    opencl/cell_buffer.cpp
    opencl/device_stages.cpp
    opencl/devices.cpp
    opencl/frame_memory.cpp
    opencl/frame_slot.cpp
    opencl/jpeg/eye.cpp
    opencl/jpeg/search.cpp
    opencl/model_buffers.cpp
    opencl/opencl_backend.cpp
    opencl/opencl_inspector.cpp
    opencl/program.cpp
    opencl/totals_buffer.cpp
    opencl/tuning.cpp)
set(pixels opencl/pixels/frame.cl opencl/pixels/mosaic.cl opencl/smoothing.cl opencl/pixels/prefilter.cl)
embed_text(oresight_kernels opencl/prelude.cl)
embed_text(oresight_kernels inspect.cl ${pixels}
    opencl/inspect/tile.cl opencl/inspect/runs.cl opencl/inspect/steps.cl opencl/inspect/cells.cl opencl/inspect/kernel.cl)
embed_text(oresight_kernels swatches.cl ${pixels} opencl/swatches.cl)
embed_text(oresight_kernels convolve.cl opencl/smoothing.cl opencl/convolve.cl)
embed_text(oresight_kernels opencl/resize.cl)
embed_text(oresight_kernels jpeg.cl opencl/jpeg/light.cl opencl/jpeg/distance.cl opencl/jpeg/blocks.cl)
target_link_libraries(oresight_kernels PUBLIC fmt::fmt Threads::Threads PRIVATE hwy::hwy opencv OpenCL::OpenCL PkgConfig::xxhash)

# The kernels keep vectors in structs and arrays, which needs vectors of a known size.
target_compile_definitions(oresight_kernels PRIVATE
    HWY_WANT_AVX3_DL "HWY_DISABLED_TARGETS=(HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_SSSE3)")
set_source_files_properties(cpu/strip.cpp cpu/swatches.cpp PROPERTIES COMPILE_OPTIONS -O3)
