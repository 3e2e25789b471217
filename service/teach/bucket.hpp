#pragma once

#include <functional>

#include "kernels/host.hpp"
#include "service/base/buffer_pool.hpp"
#include "service/recipe/recipe.hpp"
#include "service/sources/recording/recording.hpp"

namespace oresight::teach {

using Pictures = Each<Side, Picture>;

/// A recording of one kind of thing, read as often as the lesson needs, and never held in memory.
class Bucket {
public:
    /// `on_pair_read` runs on any thread.
    Bucket(const Path& folder, Recording recording, Decoding decoding, std::optional<Filter> prefilter,
           std::function<void()> on_pair_read);

    /// Each thread holds a pair and its tables in memory.
    static constexpr int most_threads = 8;

    /// The same, with its pictures corrected as that recipe corrects them.
    [[nodiscard]] Bucket relit_by(SharedRecipe recipe) const;

    [[nodiscard]] const Path& folder() const { return folder_; }
    [[nodiscard]] std::string name_of(std::size_t pair) const { return folder_ / recording_.id(pair); }
    /// With `teach`'s options where the cause names a recipe's keys.
    [[nodiscard]] std::string describe(std::size_t pair, const FrameError& error) const;
    /// `faults` has a text for each pair, which is empty for a sound one. Throws `Error` where all are
    /// faults.
    static void require_some_sound(std::span<const std::string> faults);

    [[nodiscard]] const Recording& recording() const { return recording_; }
    [[nodiscard]] std::span<const Side> sides() const { return sides_of(recording_.cameras()); }

    using Work = std::function<void(std::size_t place, const Pictures&)>;
    /// Calls `work` on several threads, with each pair's place in `pairs` and its pictures as they are behind
    /// the prefilter. Returns the faults, which it leaves out. Throws `Error` where all are.
    std::vector<std::string> visit(std::span<const std::size_t> pairs, const Work& work) const;
    /// The same with the pictures that the cameras gave, and no error.
    std::vector<std::string> visit_unfiltered(std::span<const std::size_t> pairs, const Work& work) const;

    /// Throws `FrameError`.
    [[nodiscard]] Pictures pictures(std::size_t pair) const;

private:
    [[nodiscard]] Pictures filtered(Pictures pictures) const;

    Path folder_;
    Recording recording_;
    Decoding decoding_;
    std::optional<Filter> prefilter_;
    std::function<void()> on_pair_read_;
    SharedRecipe relighting_;
    std::shared_ptr<BufferPool> pool_ = std::make_shared<BufferPool>(allocate_pages);
    Allocate allocate_ = [pool = pool_](std::size_t bytes) { return pool->take(bytes); };
};

}  // namespace oresight::teach
