#include "service/teach/bucket.hpp"

#include "kernels/cpu/stages.hpp"
#include "service/base/buffer_pool.hpp"
#include "service/base/parallel.hpp"

namespace oresight::teach {

Bucket::Bucket(const Path& folder, Recording recording, Decoding decoding, std::optional<Filter> prefilter,
               std::function<void()> on_pair_read)
    : folder_(folder),
      recording_(std::move(recording)),
      decoding_(decoding),
      prefilter_(prefilter),
      on_pair_read_(std::move(on_pair_read)) {}

Pictures Bucket::filtered(Pictures pictures) const {
    for (const Side side : sides()) {
        if (!prefilter_) break;
        const auto storage = std::make_shared<std::vector<std::uint8_t>>();
        pictures[side] = {storage, cpu::transformed(*prefilter_, pictures[side].view, *storage)};
    }
    return pictures;
}

Pictures Bucket::pictures(std::size_t pair) const {
    return filtered(recording_.pictures(pair, decoding_, allocate_pages));
}

std::vector<std::string> Bucket::visit(std::span<const std::size_t> pairs, const Work& work) const {
    auto faults =
        visit_unfiltered(pairs, [&](std::size_t place, const Pictures& raw) { work(place, filtered(raw)); });
    if (!faults.empty() && faults.size() == pairs.size()) {
        throw Error("every pair is a fault, such as {}", faults.front());
    }
    return faults;
}

std::vector<std::string> Bucket::visit_unfiltered(std::span<const std::size_t> pairs,
                                                  const Work& work) const {
    constexpr int most_threads = 8;  // each holds a pair and its tables
    BufferPool pool(allocate_pages);
    std::vector<std::string> faults(pairs.size());
    for_each_in_parallel(
        pairs.size(),
        [&](std::size_t, std::size_t place) {
            try {
                work(place, recording_.pictures(pairs[place], decoding_,
                                                [&](std::size_t bytes) { return pool.take(bytes); }));
            } catch (const FrameError& error) {
                faults[place] =
                    fmt::format("{}: {}", (folder_ / recording_.id(pairs[place])).string(), error.what());
            }
            on_pair_read_();
        },
        most_threads);
    std::erase(faults, "");
    return faults;
}

}  // namespace oresight::teach
