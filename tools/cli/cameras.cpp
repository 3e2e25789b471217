#include <fmt/format.h>

#include "service/base/json.hpp"
#include "service/base/log.hpp"
#include "service/net/address.hpp"
#include "service/sources/camera/camera.hpp"
#include "service/sources/camera/pixel_format.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/recipe_text.hpp"
#include "tools/cli/shared_options.hpp"

namespace oresight::tools {
namespace {

struct CamerasJob {
    std::string address;
    Format format = Format::table;
};

void print_camera(const FoundCamera& camera, Format format) {
    std::vector<std::string> usable;
    std::vector<std::string> others;
    for (const std::string& name : camera.formats) {
        (PixelFormat::named(name) ? usable : others).push_back(name);
    }
    if (format == Format::jsonl) {
        return print_line(to_line({{"protocol", camera.protocol},
                                   {"address", camera.address},
                                   {"serial", camera.serial},
                                   {"model", camera.model},
                                   {"width", camera.size.width},
                                   {"height", camera.size.height},
                                   {"formats", usable},
                                   {"unusable_formats", others},
                                   {"note", camera.note}}));
    }
    print_item("camera", "{}, over {}", camera.model, camera.protocol);
    print_item("  address", "{}", camera.address);
    print_item("  serial", "{}", camera.serial);
    if (!camera.formats.empty()) {
        print_item("  frames", "{} as {}", to_string(camera.size), fmt::join(usable, ", "));
    }
    if (!others.empty()) print_item("  unusable", "{}", fmt::join(others, ", "));
    if (!camera.note.empty()) print_item("  note", "{}", camera.note);
}

Exit list_cameras(const CamerasJob& job) {
    if (!job.address.empty()) require_camera_address(job.address);
    const std::vector<FoundCamera> cameras = find_cameras(job.address);
    for (const FoundCamera& camera : cameras) print_camera(camera, job.format);
    if (cameras.empty()) {
        log::info("no camera answers; check their power and cables, the firewall, and on USB your rights");
    }
    return Exit::done;
}

}  // namespace

void add_cameras_command(Command program) {
    Command command =
        program.subcommand("cameras", "List the GigE Vision and USB3 cameras, with their formats");
    CamerasJob& job = command.runs(list_cameras);
    command.text("address", job.address, "Ask only this one, in place of every network and USB");
    add_format_option(command, job.format, {Format::table, Format::jsonl});
}

}  // namespace oresight::tools
