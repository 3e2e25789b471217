// An OpenCL layer that makes a real driver fail, hang or lie, or be as picky as an integrated GPU. The file
// that FAULTY_LAYER_MODE names says which.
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

constexpr std::size_t picky_group_size = 24;

cl_int device_info(cl_device_id device, cl_device_info name, std::size_t size, void* value,
                   std::size_t* used) {
    const cl_int status = driver->clGetDeviceInfo(device, name, size, value, used);
    if (value == nullptr || mode() != "picky") return status;
    if (name == CL_DEVICE_TYPE) *static_cast<cl_device_type*>(value) = CL_DEVICE_TYPE_GPU;
    if (name == CL_DEVICE_VENDOR_ID) *static_cast<cl_uint*>(value) = 0x8086;
    return status;
}

cl_int group_info(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info name, std::size_t size,
                  void* value, std::size_t* used) {
    const cl_int status = driver->clGetKernelWorkGroupInfo(kernel, device, name, size, value, used);
    if (value != nullptr && name == CL_KERNEL_WORK_GROUP_SIZE && mode() == "picky") {
        *static_cast<std::size_t*>(value) = picky_group_size;
    }
    return status;
}

cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const std::size_t* offset,
              const std::size_t* items, const std::size_t* group, cl_uint waits, const cl_event* wait_list,
              cl_event* event) {
    if (*group > picky_group_size && mode() == "picky") return CL_INVALID_WORK_GROUP_SIZE;
    return driver->clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, items, group, waits, wait_list,
                                          event);
}

/// It refuses what Intel's driver would refuse or copy.
cl_mem create_buffer(cl_context context, cl_mem_flags flags, std::size_t size, void* host, cl_int* status) {
    const bool suits =
        (flags & CL_MEM_HOST_NO_ACCESS) != 0 && (reinterpret_cast<std::uintptr_t>(host) | size) % 64 == 0;
    if ((flags & CL_MEM_USE_HOST_PTR) == 0 || suits || mode() != "picky") {
        return driver->clCreateBuffer(context, flags, size, host, status);
    }
    *status = CL_OUT_OF_HOST_MEMORY;
    return nullptr;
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
    static cl_icd_dispatch layer{.clGetDeviceInfo = device_info,
                                 .clCreateBuffer = create_buffer,
                                 .clGetKernelWorkGroupInfo = group_info,
                                 .clEnqueueReadBuffer = read_buffer,
                                 .clEnqueueNDRangeKernel = launch};
    driver = target_dispatch;
    *num_entries_ret = std::min<cl_uint>(num_entries, sizeof layer / sizeof(void*));
    *layer_dispatch_ret = &layer;
    return CL_SUCCESS;
}
