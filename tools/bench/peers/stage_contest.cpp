// Times each image stage on the best OpenCL device, beside OpenCV's UMat and beside a kernel that only reads
// and writes as many bytes. All images are random, and already on the device.
#include <algorithm>
#include <opencv2/core/ocl.hpp>
#include <opencv2/imgproc.hpp>

#include "kernels/opencl/device_stages.hpp"
#include "kernels/opencl/devices.hpp"
#include "service/base/log.hpp"
#include "service/base/statistics.hpp"
#include "service/base/time.hpp"
#include "service/recipe/recipe.hpp"

namespace oresight::bench {
namespace {

/// By the clock, in batches, so that the wait for the device weighs little. UMat gives no profiling events.
double median_ms(const std::function<void()>& enqueue, const std::function<void()>& finish) {
    constexpr int batch = 50;
    std::vector<Seconds> times(21);
    std::ranges::generate(times, [&] {
        const auto start = Clock::now();
        for (int count = 0; count < batch; ++count) enqueue();
        finish();
        return Seconds(Clock::now() - start) / batch;
    });
    return 1000 * median_of(times).count();
}

class UMatPeer {
public:
    explicit UMatPeer(const cv::Mat& image) { image.copyTo(input_); }

    double time(const Stage& stage) {
        return median_ms([&] { std::visit([this](const auto& settings) { run(settings); }, stage); },
                         cv::ocl::finish);
    }

private:
    void gradient(int size) {
        cv::Sobel(input_, across_, CV_16S, 1, 0, size, 1, 0, cv::BORDER_REPLICATE);
        cv::Sobel(input_, down_, CV_16S, 0, 1, size, 1, 0, cv::BORDER_REPLICATE);
        cv::convertScaleAbs(across_, output_);
        cv::convertScaleAbs(down_, other_);
        cv::add(output_, other_, output_);
    }
    void run(const Filter& filter) {
        const cv::Size size(filter.size, filter.size);
        switch (filter.kind) {
            case FilterKind::box: return cv::blur(input_, output_, size, {-1, -1}, cv::BORDER_REPLICATE);
            case FilterKind::gaussian:
                return cv::GaussianBlur(input_, output_, size, 0, 0, cv::BORDER_REPLICATE);
            case FilterKind::sobel: return gradient(filter.size);
        }
    }
    void run(const Resize& resize) { cv::resize(input_, output_, {resize.size.width, resize.size.height}); }
    void run(const Edges& edges) {
        gradient(3);
        cv::threshold(output_, output_, edges.above, 255, cv::THRESH_BINARY);
    }

    cv::UMat input_, output_, across_, down_, other_;
};

double time_traffic(cl::CommandQueue& queue, const cv::Mat& image, std::size_t bytes_out) {
    const auto context = queue.getInfo<CL_QUEUE_CONTEXT>();
    const std::size_t bytes_in = image.total() * image.elemSize();
    const cl::Program program(context,
#include "traffic.cl.inc"
    );
    program.build(fmt::format("-DSHARE={}", bytes_in / bytes_out).c_str());
    const cl::Buffer in(context, CL_MEM_READ_ONLY, bytes_in);
    const cl::Buffer out(context, CL_MEM_READ_WRITE, bytes_out);
    queue.enqueueWriteBuffer(in, CL_TRUE, 0, bytes_in, image.data);
    cl::Kernel move_bytes(program, "move_bytes");
    opencl::set_arguments(move_bytes, in, out);
    return median_ms(
        [&] { queue.enqueueNDRangeKernel(move_bytes, cl::NullRange, bytes_out / 16 / 256 * 256, 256); },
        [&] { queue.finish(); });
}

void run_contest() {
    const opencl::Device device = opencl::find_devices().at(0);
    opencl::Programs programs(cl::Context(*device.handle), {});
    const opencl::Tuning tuning(*device.handle, false);
    cl::CommandQueue queue(programs.context());
    opencl::DeviceStages stages(programs, tuning, queue);
    fmt::print("{}; UMat on {}\n{:<32}{:>9}{:>9}{:>9}{:>7}{:>9}{:>7}\n", device.name,
               cv::ocl::useOpenCL() ? cv::ocl::Device::getDefault().name() : "the CPU", "ms", "oresight",
               "direct", "UMat", "ratio", "traffic", "ratio");

    const auto contest = [&](const std::string& name, Stage stage, Size size, int channels) {
        cv::Mat image(size.height, size.width, CV_8UC(channels));
        cv::randu(image, 0, 256);
        const Raster input{image.data, image.step[0], size, channels};
        const auto time_ours = [&] {
            stages.enqueue(stage, input);
            return median_ms([&] { stages.repeat(); }, [&] { queue.finish(); });
        };
        const double ours = time_ours();
        auto* filter = std::get_if<Filter>(&stage);
        if (filter != nullptr) filter->form = Filter::Form::direct;
        const double peer = UMatPeer(image).time(stage);
        const double traffic = time_traffic(queue, image, output_of(stage, input).tight_bytes());
        fmt::print("{:<32}{:>9.4f}{:>9}{:>9.4f}{:>7.1f}{:>9.4f}{:>7.2f}\n",
                   fmt::format("{}, {}x{}x{}", name, size.width, size.height, channels), ours,
                   filter != nullptr ? fmt::format("{:.4f}", time_ours()) : "", peer, peer / ours, traffic,
                   ours / traffic);
    };
    for (const FilterKind kind : {FilterKind::box, FilterKind::gaussian, FilterKind::sobel}) {
        for (const int size : {3, 5}) {
            contest(fmt::format("{} {}", name_of(kind), size), Filter{kind, size}, {1936, 1456}, 3);
        }
    }
    contest("resize to half", Resize{{1920, 1088}}, {3840, 2176}, 3);
    contest("edges", Edges(), {6144, 8192}, 1);
}

}  // namespace
}  // namespace oresight::bench

int main() try {
    oresight::log::start_command_log();
    oresight::bench::run_contest();
} catch (const std::exception& error) {
    oresight::log::error("{}", error.what());
    return 2;
}
