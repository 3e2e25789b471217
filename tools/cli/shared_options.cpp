#include "tools/cli/shared_options.hpp"

#include <unistd.h>

#include "service/base/error.hpp"
#include "service/base/text.hpp"
#include "service/codec/image_header.hpp"

namespace oresight::tools {
namespace {

Size parse_size(std::string_view text) {
    const std::size_t cross = text.find_first_of("xX");
    const auto width = parse_number<std::int64_t>(text.substr(0, cross));
    const auto height = parse_number<std::int64_t>(text.substr(cross + 1));
    if (cross == std::string_view::npos || width < 1 || height < 1) {
        throw Error("--size: '{}' is not a size such as 1936x1456", text);
    }
    return checked_frame_size(width.value(), height.value());
}

}  // namespace

Option add_recording_argument(Command command, std::filesystem::path& recording) {
    return command.path("recording", recording,
                        "A folder with front/ and back/, or with the recipe's 'files'");
}

Recording open_recording(const Path& folder, const Recipe& recipe) {
    Recording recording(folder, recipe.cameras, recipe.files);
    recording.log_advice();
    return recording;
}

void add_recipe_option(Command command, std::filesystem::path& recipe) {
    command.path("--recipe", recipe, "The recipe file").required();
}

void add_backend_options(Command command, BackendSettings& backend) {
    command.choice("--backend", backend.kind, all<BackendKind>, "Where to work; auto by default");
    command.text("--device", backend.device, "An OpenCL device's number, or part of its name");
}

void add_format_option(Command command, Format& format, std::initializer_list<Format> choices) {
    format = isatty(STDOUT_FILENO) != 0 ? Format::table : Format::jsonl;
    command.choice("--format", format, choices, "By default a table on a terminal, else jsonl");
}

void add_decoding_options(Command command, Decoding& decoding) {
    command.choice("--single-channel", decoding.single_channel, all<SingleChannel>,
                   "What a file with one channel holds");
    command.integer("--bit-depth", decoding.bit_depth, "How many of 16 bits the camera fills").within(8, 16);
}

Option add_lane_option(Command command, std::string& lane) {
    return command.text("--lane", lane, "Which lane, where it has several");
}

Option add_cameras_option(Command command, int& cameras) {
    return command.integer("--cameras", cameras, "1 or 2").quietly_within(1, 2).shows_default();
}

Option add_size_option(Command command, Size& size, const std::string& help) {
    const auto parse = [&size](const std::string& text) { size = parse_size(text); };
    return command.parsed("--size", parse, help).value_name("WxH");
}

}  // namespace oresight::tools
