// An OpenCL layer that makes a real driver fail, hang or lie. The file that FAULTY_LAYER_MODE names says
// which.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>

#include <cstring>
#include <fstream>
#include <string>
#include <thread>

namespace {

const cl_icd_dispatch* driver = nullptr;

std::string mode() {
    std::string word;
    std::ifstream(std::getenv("FAULTY_LAYER_MODE")) >> word;
    return word;
}

cl_int read_buffer(cl_command_queue queue, cl_mem buffer, cl_bool /*blocks*/, std::size_t offset,
                   std::size_t size, void* into, cl_uint waits, const cl_event* wait_list, cl_event* event) {
    const cl_int status =
        driver->clEnqueueReadBuffer(queue, buffer, CL_TRUE, offset, size, into, waits, wait_list, event);
    while (mode() == "hang") std::this_thread::sleep_for(std::chrono::milliseconds(5));
    if (mode() == "lie") ++*static_cast<cl_uint*>(into);
    if (mode() != "fail") return status;
    if (event != nullptr) driver->clReleaseEvent(*event);  // a call that fails hands out none
    return CL_OUT_OF_RESOURCES;
}

}  // namespace

cl_int clGetLayerInfo(cl_layer_info param_name, std::size_t /*size*/, void* param_value,
                      std::size_t* param_value_size_ret) {
    if (param_name != CL_LAYER_API_VERSION) return CL_INVALID_VALUE;
    const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    if (param_value != nullptr) std::memcpy(param_value, &version, sizeof version);
    if (param_value_size_ret != nullptr) *param_value_size_ret = sizeof version;
    return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch* target_dispatch, cl_uint* num_entries_ret,
                   const cl_icd_dispatch** layer_dispatch_ret) {
    static cl_icd_dispatch layer{.clEnqueueReadBuffer = read_buffer};
    driver = target_dispatch;
    *num_entries_ret = std::min<cl_uint>(num_entries, sizeof layer / sizeof(void*));
    *layer_dispatch_ret = &layer;
    return CL_SUCCESS;
}
