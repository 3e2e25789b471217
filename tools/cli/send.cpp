#include <numeric>

#include "kernels/host.hpp"
#include "service/base/buffer_pool.hpp"
#include "service/base/log.hpp"
#include "service/recipe/recipe_reader.hpp"
#include "service/sources/recording/recording.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/frame_sender.hpp"
#include "tools/cli/shared_options.hpp"

namespace oresight::tools {
namespace {

struct SendJob {
    Path recording;
    std::string address;
    Path recipe;
    double rate = 0;
};

/// The names as numbers, where each is a different one. Otherwise the pairs are counted from 1.
std::vector<std::uint64_t> trigger_ids(const Recording& recording) {
    std::vector<std::uint64_t> ids;
    for (std::size_t pair = 0; pair < recording.size(); ++pair) {
        const auto id = recording.number(pair);
        if (!id || (!ids.empty() && ids.back() >= id)) {
            log::info("the name {} is no trigger id, so the pairs are numbered from 1 in replay's order",
                      recording.id(pair));
            ids.resize(recording.size());
            std::iota(ids.begin(), ids.end(), 1);
            break;
        }
        ids.push_back(*id);
    }
    return ids;
}

Exit send(const SendJob& job) {
    const Recording recording = job.recipe.empty()
                                    ? Recording(job.recording, std::nullopt)
                                    : open_recording(job.recording, read_recipe(job.recipe).recipe);
    if (job.recipe.empty()) recording.log_advice();
    const std::vector<std::uint64_t> ids = trigger_ids(recording);
    FrameSender sender(job.address);
    BufferPool pool(allocate_pages);
    Pacer pacer(job.rate);
    for (std::size_t pair = 0; pair < recording.size(); ++pair) {
        pacer.wait();
        for (const Side side : sides_of(recording.cameras())) {
            if (!recording.has(pair, side)) continue;
            const Frame frame = recording.frame(pair, side);
            Payload payload;
            try {
                payload = frame.fetch([&](std::size_t bytes) { return pool.take(bytes); });
            } catch (const FrameError& error) {
                log::warning("{} {} goes as an empty frame: {}", name_of(side), frame.id, error.what());
            }
            sender.send(ids[pair], side, payload);
        }
    }
    return sender.finish(recording.size());
}

}  // namespace

void add_send_command(Command program) {
    Command command =
        program.subcommand("send", "Stream a recording to a frame socket, and print the results");
    SendJob& job = command.runs(send);
    add_recording_argument(command, job.recording).required();
    command.text("--connect", job.address, "The frame socket, as host:port or unix:path").required();
    command.path("--recipe", job.recipe, "A recipe whose 'files' say how the recording is named");
    command.amount("--rate", job.rate, "Pairs a second; 0 for as fast as they are taken");
}

}  // namespace oresight::tools
