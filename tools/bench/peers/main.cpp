// Times oresight beside its peers and beside the machine's limits, in one run, and prints the ratios.
#include "service/base/log.hpp"
#include "service/recipe/mask_picture.hpp"
#include "service/recipe/recipe_reader.hpp"
#include "tools/bench/peers/peers.hpp"

namespace oresight::bench {

std::vector<std::uint8_t> mask_bytes(const Model& model, Side side, Size size) {
    const auto& mask = model.mask(side);
    return mask ? picture_of(*mask, size).pixels : std::vector<std::uint8_t>(size.pixels(), 255);
}

void print_ratio(std::string_view ours, double our_ms, std::string_view peer, double peer_ms) {
    fmt::print("{:<20}{:>7.3f} ms a pair   {:<24}{:>7.3f} ms   ratio {:.2f}\n", ours, our_ms, peer, peer_ms,
               peer_ms / our_ms);
}

}  // namespace oresight::bench

int main(int argc, char** argv) try {
    using namespace oresight;
    log::start_command_log();
    log::show_only_trouble();
    if (argc != 3) throw Error("give a recording and its recipe");
    const Path recipe_file = argv[2];
    const auto recipe = std::make_shared<Recipe>(read_recipe(recipe_file).recipe);
    const Recording recording(argv[1], recipe->cameras, recipe->files);
    const BackendSettings backend{bench::contest_backend};
    Alarms alarms;
    Engine engine(backend, alarms);
    const bench::Workload workload(recording, recipe,
                                   [&](std::size_t bytes) { return engine.allocate(bytes); });
    if (workload[0].view(Side::front).bayer || recipe->model->prefilter) {
        throw Error("the peers take only frames in colour, with no prefilter");
    }
    fmt::print("{} on {}\n", engine.backend_name(), engine.device_name());
    bench::run_contest({workload, engine, alarms, backend, bench::duration}, argv[1]);
} catch (const std::exception& error) {
    oresight::log::error("{}", error.what());
    return 2;
}
