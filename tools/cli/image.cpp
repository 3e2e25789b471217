#include <fmt/format.h>

#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "kernels/cpu/cpu_backend.hpp"
#include "kernels/opencl/jpeg/search.hpp"
#include "service/base/json.hpp"
#include "service/base/statistics.hpp"
#include "service/base/text.hpp"
#include "service/codec/image_header.hpp"
#include "service/codec/jpeg_from_blocks.hpp"
#include "service/codec/matrix.hpp"
#include "service/sources/frame_files.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/output.hpp"
#include "tools/cli/shared_options.hpp"

namespace oresight::tools {
namespace {

struct ImageJob {
    Stage stage;
    Path in;
    Path out;
    Decoding decoding;
    BackendSettings backend;
    Format format = Format::jsonl;
    std::size_t runs = 1;
    int quality = 90;
};

/// Grey where the file is, or where the stage needs that. Otherwise BGR.
cv::Mat read_image(const ImageJob& job, std::size_t most_pixels = SIZE_MAX) try {
    const Payload file = read_frame_file(job.in, allocate_pages);
    const ImageHeader header = read_header(ImageBytes(file.bytes));
    if (header.size.pixels() > most_pixels) {
        throw Error("{} has {} pixels, and the most is {}", job.in.string(), header.size.pixels(),
                    most_pixels);
    }
    Decoding decoding = job.decoding;
    decoding.takes_lossy_evidence = true;
    decoding.single_channel = decoding.single_channel.value_or(SingleChannel::grey);
    cv::Mat pixels = to_matrix(decode(file, decoding, allocate_pages).view);
    const bool is_grey = header.is_single_channel && decoding.single_channel == SingleChannel::grey;
    if (is_grey || std::holds_alternative<Edges>(job.stage)) cv::cvtColor(pixels, pixels, cv::COLOR_BGR2GRAY);
    return pixels;
} catch (const FrameError& error) {
    throw Error("{}: {}", job.in.string(), error.what());
}

void write_image(const Path& file, cv::Mat pixels) {
    const std::string extension = lower_case(file.extension().native());
    if (extension == ".ppm" && pixels.channels() == 1) cv::cvtColor(pixels, pixels, cv::COLOR_GRAY2BGR);
    if (extension == ".pgm" && pixels.channels() > 1) {
        throw Error("{}: a PGM file holds no colour", file.string());
    }
    write_file(file, encode(extension, pixels));
}

double median_ms(std::span<const StageTimes> runs, std::chrono::nanoseconds StageTimes::*part) {
    std::vector<std::chrono::nanoseconds> times(runs.size());
    std::ranges::transform(runs, times.begin(), part);
    return static_cast<double>(median_of(times).count()) / 1e6;
}

Exit run_image(const ImageJob& job) {
    constexpr auto writable = spelled(".bmp", ".png", ".jpg", ".jpeg", ".tif", ".tiff", ".ppm", ".pgm");
    if (std::ranges::count(writable, lower_case(job.out.extension().native())) == 0) {
        throw Error("{}: the name must end in one of {}", job.out.string(), fmt::join(writable, ", "));
    }
    const cv::Mat image = read_image(job);
    const Raster input{image.data, image.step[0], {image.cols, image.rows}, image.channels()};
    const Raster shape = output_of(job.stage, input);
    const cv::Mat output(shape.size.height, shape.size.width, image.type());

    std::shared_ptr<Backend> backend = choose_device(job.backend);
    if (!backend) backend = make_cpu_backend();
    const auto runner = backend->make_stage_runner();
    std::vector<StageTimes> runs(job.runs);
    std::ranges::generate(runs, [&] {
        return runner->run(job.stage, input, {output.data, shape.tight_bytes()});
    });
    write_image(job.out, output);

    const double kernel = median_ms(runs, &StageTimes::kernel);
    const double upload = median_ms(runs, &StageTimes::upload);
    const double download = median_ms(runs, &StageTimes::download);
    print_line(job.format == Format::table
                   ? fmt::format("kernel {:.4f} ms; transfer {:.4f} ms up and {:.4f} ms down; on {} ({})",
                                 kernel, upload, download, backend->name(), backend->device())
                   : to_line({{"kernel_ms", kernel},
                              {"transfer_ms", upload + download},
                              {"upload_ms", upload},
                              {"download_ms", download},
                              {"backend", backend->name()},
                              {"device", backend->device()}}));
    return Exit::done;
}

/// The median distance of libjpeg's pictures at each quality from the lowest up, as guetzli takes it.
constexpr int lowest_quality = 84;
constexpr std::array distances{1.9455F, 1.9001F, 1.8057F, 1.7502F, 1.6442F, 1.5622F,
                               1.4736F, 1.3820F, 1.2943F, 1.1854F, 1.0668F, 0.9718F,
                               0.8529F, 0.7245F, 0.6113F, 0.4432F, 0.2116F};

Exit run_compress(const ImageJob& job) {
    if (const std::string extension = lower_case(job.out.extension().native());
        extension != ".jpg" && extension != ".jpeg") {
        throw Error("{}: the name must end in .jpg or .jpeg", job.out.string());
    }
    if (std::error_code missing; equivalent(job.in, job.out, missing)) {
        throw Error("{}: a lossy copy must not replace its own original", job.out.string());
    }
    cv::Mat image = read_image(job, opencl::JpegSearch::most_pixels);
    if (image.channels() == 1) cv::cvtColor(image, image, cv::COLOR_GRAY2BGR);
    const opencl::Device device = opencl_device_for(job.backend);
    const opencl::JpegSearch search(device, cache_folder());
    JpegBlocks blocks;
    std::string file;
    std::vector<double> times(job.runs);
    for (double& ms : times) {
        const auto start = Clock::now();
        blocks = search.run(view_of(image), distances.begin()[job.quality - lowest_quality]);
        file = jpeg_from(blocks);
        ms = in_ms(Clock::now() - start);
    }
    write_file(job.out, file);
    print_line(job.format == Format::table
                   ? fmt::format("{} bytes at a distance of {:.3f}, in {:.0f} ms on {}", file.size(),
                                 blocks.distance, median_of(times), device.name)
                   : to_line({{"bytes", file.size()},
                              {"distance", blocks.distance},
                              {"ms", median_of(times)},
                              {"device", device.name}}));
    return Exit::done;
}

/// Adds the options that all of these commands take.
ImageJob& add_job(Command command, Exit (*run)(const ImageJob&)) {
    ImageJob& job = command.runs(run);
    command.path("in", job.in, "The picture to read").required();
    command.path("out", job.out, "The picture to write; its extension names the format").required();
    add_backend_options(command, job.backend);
    add_format_option(command, job.format, {Format::table, Format::jsonl});
    add_decoding_options(command, job.decoding);
    command.integer("--runs", job.runs, "Give the median times of this many").within(1, 100'000);
    return job;
}

void add_filter(Command command) {
    Filter& filter = add_job(command, run_image).stage.emplace<Filter>();
    command.choice("--kind", filter.kind, all<FilterKind>, "The filter").required();
    command.integer("--size", filter.size, "Its size").one_of({3, 5}).shows_default();
    command.choice("--form", filter.form, all<Filter::Form>, "The OpenCL kernel; separable by default");
}

void add_resize(Command command) {
    Resize& resize = add_job(command, run_image).stage.emplace<Resize>();
    add_size_option(command, resize.size, "The new size").required();
}

void add_edges(Command command) {
    Edges& edges = add_job(command, run_image).stage.emplace<Edges>();
    command.integer("--above", edges.above, "The limit on abs(gx) + abs(gy)")
        .quietly_within(0, 32767)
        .shows_default();
}

void add_compress(Command command) {
    command
        .integer("--quality", add_job(command, run_compress).quality,
                 "It looks as good as libjpeg's does at this quality")
        .within(lowest_quality, 100)
        .shows_default();
}

}  // namespace

void add_image_command(Command program) {
    Command image = program.group("image", "Run one image stage on one file, and print its times");
    add_filter(image.subcommand("filter", "Convolve each channel"));
    add_resize(image.subcommand("resize", "Scale it bilinearly"));
    add_edges(image.subcommand("edges", "Mark where its grey levels are steep"));
    add_compress(image.subcommand("compress", "Make a small JPEG that looks the same"));
}

}  // namespace oresight::tools
