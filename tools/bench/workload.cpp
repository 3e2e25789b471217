#include "tools/bench/workload.hpp"

#include <algorithm>

#include "kernels/cpu/cpu_backend.hpp"
#include "service/codec/matrix.hpp"
#include "service/pieces/frame_pieces.hpp"

namespace oresight::bench {
namespace {

constexpr std::size_t wanted_bytes = 384 * megabyte;
constexpr std::size_t most_pairs = 1024;

Payload copy_of(Payload payload, const Allocate& allocate) {
    const HostMemory memory = allocate(payload.bytes.size());
    payload.bytes = {memory.get(), std::ranges::copy(payload.bytes, memory.get()).out};
    payload.owner = memory;
    return payload;
}

/// As its camera would send it: a mosaic, or else BGR.
Payload raw_copy(const Picture& picture, const Allocate& allocate) {
    const auto& mosaic = picture.mosaic;
    if (!mosaic) {
        const cv::Mat rows = to_matrix(picture.view);
        return copy_of({nullptr,
                        {rows.data, rows.total() * bytes_per_pixel},
                        PayloadFormat::bgr8,
                        picture.view.size,
                        picture.view.row_bytes()},
                       allocate);
    }
    std::vector<std::uint8_t> rows;
    for (int y = 0; y < mosaic->size.height; ++y) {
        std::copy_n(mosaic->top_row + y * mosaic->stride, mosaic->size.width, std::back_inserter(rows));
    }
    return copy_of({nullptr, rows, format_of(mosaic->pattern), mosaic->size,
                    static_cast<std::size_t>(mosaic->size.width)},
                   allocate);
}

}  // namespace

ImageView Workload::Pair::view(Side side) const {
    return decode(frames[side], {.keeps_mosaics = true}, nullptr).view;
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
        for (const Side side : sides()) copy.frames[side] = copy_of(copy.frames[side], allocate);
        add(std::move(copy));
    }
}

Workload::Pair Workload::load(std::size_t index, const Allocate& allocate, Inspector& judge) const {
    Pair pair{.index_in_recording = index};
    Each<Side, Inspected> seen;
    const auto pictures = recording_.pictures(index, recipe_->decoding, allocate_pages);
    for (const Side side : sides()) {
        recipe_->require_fit(side, pictures[side].view.size);
        pair.frames[side] = raw_copy(pictures[side], allocate);
        const Picture lit = relit_for(*recipe_, side, pictures[side], allocate_pages).picture;
        seen[side] = {judge.inspect({recipe_->model, side, lit.view})};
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
