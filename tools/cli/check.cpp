#include "service/base/text.hpp"
#include "service/daemon/recipe_menu.hpp"
#include "service/eject/valves/valve_driver.hpp"
#include "service/outlets/modbus/registers.hpp"
#include "service/pipeline/engine.hpp"
#include "service/sources/camera/camera.hpp"
#include "service/sources/camera/socket_buffer.hpp"
#include "service/teach/recipe_fit.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/output.hpp"
#include "tools/cli/recipe_text.hpp"

namespace oresight::tools {
namespace {

struct CheckJob {
    Path config;
    Path recipe;
    Path recording;
    bool skips_device = false;
};

Exit check_recipe(const LoadedRecipe& loaded, const Path& recording) {
    print_recipe(loaded.recipe);
    if (recording.empty()) return Exit::done;
    const Recording frames(recording, loaded.recipe.cameras, loaded.recipe.files);
    const teach::RecipeFit fit = teach::try_on_frames(loaded, frames);
    if (!frames.note().empty()) print_item("  note", "{}", frames.note());
    if (fit.warnings.empty()) {
        print_item("  frames", "no other setting fits {} pairs far better", fit.pairs_tried);
    }
    for (const std::string& warning : fit.warnings) print_item("  WARNING", "{}", warning);
    return fit.warnings.empty() ? Exit::done : Exit::some_faults;
}

std::string describe(const PortSettings& port) {
    if (port.address.is_unix()) return port.address.text();
    return port.address.text() + (port.allow.empty()
                                      ? ", for this machine alone"
                                      : fmt::format(", for {} allowed networks", port.allow.size()));
}

void print_source(const WatchSettings& watch) {
    print_item("  watch", "{}; after a result: {}", watch.root.string(), name_of(watch.after));
}

void print_source(const PortSettings& port) {
    print_item("  listen", "{}", describe(port));
}

void print_source(const RigSettings& rig) {
    for (const Side side : sides_of(rig.count)) {
        print_item("  camera", "{} {}; features to set: {}", name_of(side), rig.cameras[side].place(),
                   rig.cameras[side].features.size());
    }
}

/// Sets their features, but takes no frames.
Exit try_cameras(const RigSettings& rig) {
    Exit exit = Exit::done;
    Each<Side, std::string> found;
    for (const Side side : sides_of(rig.count)) {
        const CameraSettings& camera = rig.cameras[side];
        try {
            found[side] = open_camera(camera)->description();
            print_item("  camera", "{} is {}", name_of(side), found[side]);
        } catch (const CameraUnavailable& error) {
            print_item("  WARNING", "the {} camera was not checked: {}", name_of(side), error.what());
            exit = Exit::some_faults;
        } catch (const Error& error) {
            throw Error("the {} camera {}: {}", name_of(side), camera.place(), error.what());
        }
    }
    if (exit == Exit::done && found[Side::front] == found[Side::back] &&
        rig.cameras[Side::front].serial != rig.cameras[Side::back].serial) {
        throw Error("front and back are the same camera, once by its address and once by its serial number");
    }
    if (socket_buffer_bytes() < wanted_socket_buffer_bytes) {
        print_item("  note",
                   "for GigE Vision, raise net.core.rmem_max from {} to {}, or a busy machine loses packets",
                   socket_buffer_bytes(), wanted_socket_buffer_bytes);
    }
    return exit;
}

void print_lane(const LaneConfig& lane) {
    print_line("");
    print_item("lane", "{}", lane.name);
    std::visit([](const auto& source) { print_source(source); }, lane.source);
    print_item("  timing", "pair timeout {} ms, {}", lane.wait_for_partner().count(),
               lane.deadline ? fmt::format("deadline {} ms", lane.deadline->count()) : "no deadline");
    if (lane.archive) {
        print_item("  archive", "at most {} MB and {} MB of lossy copies, leaving {} MB free",
                   lane.archive->quota_bytes / megabyte, lane.archive->lossy_quota_bytes / megabyte,
                   lane.archive->reserve_bytes / megabyte);
    }
}

void print_plc(const LaneConfig& lane, std::size_t index) {
    const eject::Policy& policy = lane.policy;
    print_item("  plc", "registers from {}; {}", index * modbus::registers_a_lane,
               policy.eject_on ? fmt::format("eject on {}, on a fault {}, when suspect {}, when mixed {}",
                                             name_of(*policy.eject_on), name_of(policy.on_fault),
                                             name_of(policy.on_suspect), name_of(policy.on_mixed))
                               : "it never ejects, since 'eject_on' is not set");
    if (lane.wait_for_partner() != lane.pair_timeout) {
        print_item("  note",
                   "the pair timeout is cut from {} ms, so that a missing frame is found in time to eject",
                   lane.pair_timeout.count());
    }
    for (std::size_t listed = 0; listed < lane.plc_recipes.size(); ++listed) {
        print_item("  plc", "recipe {} is {}", listed + 1, lane.plc_recipes[listed].string());
    }
}

void print_nozzles(const Geometry& geometry, const eject::NozzleSettings& nozzles) {
    print_item("  geometry", "{} at {} m/s; {} mm a pixel, {} mm a row, which is {:.0f} rows a second",
               name_of(geometry.motion), geometry.speed_m_s, geometry.mm_per_pixel, geometry.mm_per_row,
               1 / geometry.row_period().count());
    print_item("  nozzles", "{} on {}; eject on {}, on a fault {}, when suspect {}", nozzles.count,
               eject::describe(nozzles.driver), name_of(nozzles.policy.eject_on.value()),
               name_of(nozzles.policy.on_fault), name_of(nozzles.policy.on_suspect));
    if (const auto& columns = nozzles.columns) {
        print_item("  nozzles", "from column {} to {}, {:.1f} mm each", columns->first, columns->last,
                   (std::abs(columns->last - columns->first) + 1) * geometry.mm_per_pixel / nozzles.count);
    }
    print_item("  nozzles", "{} mm or {:.1f} ms after the camera, with a lead of {:g} ms; {}",
               nozzles.distance_mm, in_ms(geometry.time_to(nozzles.distance_mm)), in_ms(nozzles.lead),
               nozzles.spares_neighbours ? "neighbours are spared" : "neighbours are not spared");
}

Exit check(const CheckJob& job) {
    if (job.config.empty() && job.recipe.empty()) throw Error("give --config FILE or --recipe FILE");
    if (job.config.empty()) {
        return check_recipe(
            read_recipe(job.recipe, job.recording.empty() ? MissingBack::refused : MissingBack::allowed),
            job.recording);
    }

    const Config config = read_config(job.config);
    RecipeShelf shelf;
    for (const LaneConfig& lane : config.lanes) std::ignore = RecipeMenu(lane, shelf);
    if (!job.skips_device) {
        Alarms alarms;
        const Engine engine(config.backend, alarms);
        print_item("back end", "{} ({})", engine.backend_name(), engine.device_name());
    }
    print_item("state", "{}, keeping {} results in at most {} MB", config.state.string(), config.keep.results,
               config.keep.bytes() / megabyte);
    print_item("results", "{}", describe(config.results));
    if (config.http) print_item("http", "{}", describe(config.http->port));
    if (config.modbus) print_item("modbus", "{}", describe(config.modbus->port));
    if (config.mqtt) {
        print_item("mqtt", "{}, {}, under {}", config.mqtt->broker.text(),
                   config.mqtt->uses_tls ? "with TLS" : "not encrypted", config.mqtt->topic);
    }
    Exit exit = Exit::done;
    for (const LaneConfig& lane : config.lanes) {
        print_lane(lane);
        if (const auto* rig = std::get_if<RigSettings>(&lane.source); rig != nullptr && !job.skips_device) {
            exit = std::max(exit, try_cameras(*rig));
        }
        if (config.modbus) print_plc(lane, static_cast<std::size_t>(&lane - config.lanes.data()));
        if (lane.nozzles) print_nozzles(*lane.geometry, *lane.nozzles);
        // Only trying it on frames needs to know how its files were spelled.
        exit = std::max(exit, check_recipe(job.recording.empty() ? LoadedRecipe{*shelf.get(lane.recipe)}
                                                                 : read_recipe(lane.recipe),
                                           job.recording));
    }
    return exit;
}

}  // namespace

void add_check_command(Command program) {
    Command command =
        program.subcommand("check", "Check a configuration or a recipe, and print what would be used");
    CheckJob& job = command.runs(check);
    command.path("recording", job.recording, "Frames on which to look for a wrong set-up");
    Option config = command.path("--config", job.config, "A service configuration");
    config.excludes(command.path("--recipe", job.recipe, "A recipe file"));
    command.flag("--no-device", job.skips_device, "Do not open the configuration's back end or cameras");
}

}  // namespace oresight::tools
