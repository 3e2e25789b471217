#include "kernels/opencl/api.hpp"
#include "kernels/opencl/devices.hpp"
#include "tools/bench/peers/peers.hpp"

namespace oresight::bench {

namespace {

/// A byte for each colour, a work-group for each row, and blocking copies, on the best device.
Measure make_plain_opencl_peer(const Model& model, Size size) {
    const cl::Context context(*opencl::find_devices().at(0).handle);
    const cl::Program program(context,
#include "plain.cl.inc"
    );
    const Sampling& sampling = model.sampling;
    program.build(fmt::format("-DSTEP={} -DCHANNEL={} -DIS_PAST={}{}", sampling.step,
                              sampling.byte_in(ChannelOrder::bgr),
                              sampling.polarity == Polarity::above ? '>' : '<', sampling.threshold)
                      .c_str());

    const auto upload = [&](std::vector<std::uint8_t> bytes) {
        return cl::Buffer(context, bytes.begin(), bytes.end(), true);
    };
    std::vector<std::uint8_t> table(ColourCube::all_colours);
    model.cube.for_each([&](Colour colour) { table[colour.packed()] = 1; });
    const cl::Buffer cube = upload(table);
    const Each<Side, cl::Buffer> masks{upload(mask_bytes(model, Side::front, size)),
                                       upload(mask_bytes(model, Side::back, size))};
    const cl::Buffer frame(context, CL_MEM_READ_ONLY, size.pixels() * bytes_per_pixel);
    const cl::Buffer hits(context, CL_MEM_READ_WRITE, size.pixels());
    const cl::Buffer totals(context, CL_MEM_READ_WRITE, sizeof(Measurement));

    using cl::Buffer;
    return [=, &model, queue = cl::CommandQueue(context),
            find_hits = cl::KernelFunctor<Buffer, Buffer, Buffer, int, int, Buffer>(program, "find_hits"),
            count_row = cl::KernelFunctor<Buffer, int, Buffer>(program, "count_row"),
            measure_column = cl::KernelFunctor<Buffer, Buffer, int, int, Buffer>(program, "measure_column")](
               Side side, const ImageView& view) mutable {
        const std::size_t group =
            context.getInfo<CL_CONTEXT_DEVICES>()[0].getInfo<CL_DEVICE_TYPE>() == CL_DEVICE_TYPE_CPU ? 1
                                                                                                     : 256;
        const auto rows = [&](int count) {
            return cl::EnqueueArgs(queue, static_cast<std::size_t>(count) * group, group);
        };
        Measurement measured;
        queue.enqueueWriteBuffer(totals, CL_TRUE, 0, sizeof measured, &measured);
        queue.enqueueWriteBuffer(frame, CL_TRUE, 0, view.bytes().size(), view.top_row);
        find_hits(rows(size.height), frame, cube, masks[side], model.mask(side) && model.mask_sums ? 1 : 0,
                  size.width, hits);
        count_row(rows(size.height - 2), hits, size.width, totals);
        if (side == Side::front) {
            const auto columns = static_cast<std::size_t>(grid_size(size, sampling.step).width - 1);
            measure_column(cl::EnqueueArgs(queue, columns), frame, masks[side], size.width, size.height,
                           totals);
        }
        queue.enqueueReadBuffer(totals, CL_TRUE, 0, sizeof measured, &measured);
        return measured;
    };
}

}  // namespace

const BackendKind contest_backend = BackendKind::opencl;

void run_contest(const Setting& setting, const Path& /*root*/) {
    const Workload& workload = setting.workload;
    const Measure plain =
        make_plain_opencl_peer(*workload.recipe()->model, workload[0].frames[Side::front].size);
    print_ratio("memory", time_from_memory(setting).ms_per_pair, "plain OpenCL",
                time_peer(workload, duration, plain).ms_per_pair);
}

}  // namespace oresight::bench
