#include "tools/bench/workload.hpp"

#include <algorithm>

#include "kernels/cpu/cpu_backend.hpp"
#include "service/codec/matrix.hpp"
#include "service/pieces/frame_pieces.hpp"

namespace oresight::bench {
namespace {

constexpr std::size_t wanted_bytes = 384 * megabyte;
constexpr std::size_t most_pairs = 1024;

Payload tight_copy(const ImageView& view, const Allocate& allocate) {
    const std::size_t bytes = view.size.pixels() * bytes_per_pixel;
    const HostMemory memory = allocate(bytes);
    std::copy_n(to_matrix(view).data, bytes, memory.get());
    return {memory, {memory.get(), bytes}, PayloadFormat::bgr8, view.size, view.row_bytes()};
}

}  // namespace

ImageView Workload::Pair::view(Side side) const {
    return {frames[side].bytes.data(), static_cast<std::ptrdiff_t>(frames[side].stride), frames[side].size};
}

Workload::Workload(const Recording& recording, SharedRecipe recipe, const Allocate& allocate)
    : recording_(recording), recipe_(std::move(recipe)) {
    const auto cpu = make_cpu_backend(1);
    const auto judge = cpu->make_inspector();
    std::size_t bytes = 0;
    const auto is_full = [&] { return bytes >= wanted_bytes || pairs_.size() >= most_pairs; };
    const auto add = [&](Pair pair) {
        bytes += sides().size() * pair.frames[Side::front].bytes.size();
        pairs_.push_back(std::move(pair));
    };
    std::string last_fault;
    for (std::size_t index = 0; index < recording.size() && !is_full(); ++index) {
        try {
            add(load(index, allocate, *judge));
        } catch (const FrameError& error) {
            ++faults_;
            last_fault = fmt::format("{}: {}", recording.id(index), error.what());
        }
    }
    if (pairs_.empty()) throw Error("every pair is a fault, such as {}", last_fault);
    // Whole rounds, so that each pair weighs the same.
    for (const std::size_t distinct = pairs_.size(); !is_full() || pairs_.size() % distinct != 0;) {
        Pair copy = pairs_[pairs_.size() % distinct];
        for (const Side side : sides()) copy.frames[side] = tight_copy(copy.view(side), allocate);
        add(std::move(copy));
    }
}

Workload::Pair Workload::load(std::size_t index, const Allocate& allocate, Inspector& judge) const {
    Pair pair{.index_in_recording = index};
    Each<Side, Inspected> seen;
    const auto pictures = recording_.pictures(index, recipe_->decoding, allocate_pages);
    for (const Side side : sides()) {
        recipe_->require_fit(side, pictures[side].view.size);
        pair.frames[side] = tight_copy(pictures[side].view, allocate);
        const Picture lit = relit_for(*recipe_, side, pictures[side], allocate_pages).picture;
        seen[side] = inspect_whole(judge, {recipe_->model, side, lit.view});
    }
    pair.right = judge_frame(*recipe_, pictures[Side::front].view.size, seen[Side::front], seen[Side::back]);
    return pair;
}

void Workload::verify(std::size_t number, const Result& result) const {
    const Pair& pair = (*this)[number];
    const auto numbers = [](const Verdict& verdict) {
        return std::array{verdict.span, verdict.area, verdict.sum_front, verdict.sum_back};
    };
    const auto is_right = [&](const Verdict& verdict) {
        // A strip's numbers depend on those before it.
        if (recipe_->is_stream()) return true;
        return numbers(verdict) == numbers(pair.right) &&
               (!verdict.pieces || *verdict.pieces == *pair.right.pieces);
    };
    if (result.verdict() == nullptr || !is_right(*result.verdict())) {
        throw Error("pair {} gave a wrong result while being timed: {}",
                    recording_.id(pair.index_in_recording), to_json(result));
    }
}

}  // namespace oresight::bench
