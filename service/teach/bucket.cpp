#include "service/teach/bucket.hpp"

#include <boost/algorithm/string/replace.hpp>

#include "kernels/cpu/stages.hpp"
#include "service/base/parallel.hpp"
#include "service/pieces/frame_pieces.hpp"

namespace oresight::teach {

Bucket::Bucket(const Path& folder, Recording recording, Decoding decoding, std::optional<Filter> prefilter,
               std::function<void()> on_pair_read)
    : folder_(folder),
      recording_(std::move(recording)),
      decoding_(decoding),
      prefilter_(prefilter),
      on_pair_read_(std::move(on_pair_read)) {}

Bucket Bucket::relit_by(SharedRecipe recipe) const {
    Bucket relit = *this;
    relit.relighting_ = std::move(recipe);
    return relit;
}

std::string Bucket::describe(std::size_t pair, const FrameError& error) const {
    std::string cause = error.what();
    for (const auto& [key, option] :
         {std::pair("single_channel in the recipe", "--single-channel"),
          {"bit_depth in the recipe", "--bit-depth"},
          {"bit_depth: ", "--bit-depth "},
          {"raw frames need frame and raw_format in the recipe", "teach reads no raw frames"},
          {"the recipe's back_frame", "that of the first recording"},
          {"; if that is right, say so in the recipe's 'frame' and 'back_frame'",
           "; all recordings must come from cameras that are set alike"}}) {
        boost::replace_first(cause, key, option);
    }
    return fmt::format("{}: {}", name_of(pair), cause);
}

void Bucket::require_some_sound(std::span<const std::string> faults) {
    if (!faults.empty() && std::ranges::none_of(faults, &std::string::empty)) {
        throw Error("every pair of a recording is a fault, such as {}", faults.front());
    }
}

Pictures Bucket::filtered(Pictures pictures) const {
    for (const Side side : sides()) {
        if (relighting_) pictures[side] = relit_for(*relighting_, side, pictures[side], allocate_).picture;
        if (!prefilter_) continue;
        const auto storage = std::make_shared<std::vector<std::uint8_t>>();
        pictures[side] = {storage, cpu::transformed(*prefilter_, pictures[side].view, *storage)};
    }
    return pictures;
}

Pictures Bucket::pictures(std::size_t pair) const {
    return filtered(recording_.pictures(pair, decoding_, allocate_));
}

std::vector<std::string> Bucket::visit(std::span<const std::size_t> pairs, const Work& work) const {
    auto faults =
        visit_unfiltered(pairs, [&](std::size_t place, const Pictures& raw) { work(place, filtered(raw)); });
    if (faults.size() == pairs.size()) require_some_sound(faults);
    return faults;
}

std::vector<std::string> Bucket::visit_unfiltered(std::span<const std::size_t> pairs,
                                                  const Work& work) const {
    std::vector<std::string> faults(pairs.size());
    for_each_in_parallel(
        pairs.size(),
        [&](std::size_t, std::size_t place) {
            try {
                work(place, recording_.pictures(pairs[place], decoding_, allocate_));
            } catch (const FrameError& error) {
                faults[place] = describe(pairs[place], error);
            }
            on_pair_read_();
        },
        most_threads);
    std::erase(faults, "");
    return faults;
}

}  // namespace oresight::teach
