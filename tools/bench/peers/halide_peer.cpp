#include <Halide.h>

#include "tools/bench/peers/peers.hpp"

namespace oresight::bench {
namespace {

namespace hl = Halide;
using hl::cast;

/// Compiled for one side's mask and one size.
class HalideSide {
public:
    HalideSide(const Model& model, Side side, Size size, bool is_parallel)
        : size_(size),
          grid_(grid_size(size, model.sampling.step)),
          is_front_(side == Side::front),
          is_parallel_(is_parallel),
          cube_(static_cast<int>(model.cube.words().size())),
          mask_(size.width, size.height),
          row_sums_(size.height - 2),
          areas_(grid_.width - 1),
          firsts_(grid_.width - 1),
          lasts_(grid_.width - 1) {
        std::ranges::copy(in_plain_order(model.cube.words()), cube_.data());
        std::ranges::copy(mask_bytes(model, side, size), mask_.data());
        frame_.dim(0).set_bounds(0, 3).dim(1).set_stride(3);
        std::vector<hl::Func> outputs{define_sums(model.mask(side) && model.mask_sums)};
        if (is_front_) outputs.push_back(define_presence(model.sampling));
        pipeline_ = hl::Pipeline(outputs);
        pipeline_.compile_jit(target_);
    }

    Measurement measure(const ImageView& view) {
        frame_.set(
            hl::Buffer<std::uint8_t>(const_cast<std::uint8_t*>(view.top_row), 3, size_.width, size_.height));
        std::vector<hl::Buffer<>> outputs{row_sums_};
        if (is_front_) outputs.insert(outputs.end(), {areas_, firsts_, lasts_});
        pipeline_.realize(hl::Realization(outputs), target_);

        Measurement measured;
        row_sums_.for_each_value([&](std::uint16_t sum) { measured.sum += sum; });
        for (int x = 0; is_front_ && x < areas_.width(); ++x) {
            measured.area += static_cast<std::uint32_t>(areas_(x));
            if (areas_(x) > 0) {
                measured.span = std::max(measured.span, static_cast<std::uint32_t>(lasts_(x) - firsts_(x)));
            }
        }
        return measured;
    }

private:
    hl::Func define_sums(bool is_masked) {
        hl::Func hits, cores, total, sums;
        const auto channel = [&](int index) { return cast<std::int32_t>(frame_(index, x_, y_)); };
        const hl::Expr colour = channel(0) | channel(1) << 8 | channel(2) << 16;
        const hl::Expr listed =
            cast<std::uint8_t>(cube_(hl::unsafe_promise_clamped(colour >> 5, 0, cube_.width() - 1)) >>
                                   cast<std::uint32_t>(colour & 31) &
                               1);
        hits(x_, y_) = is_masked ? listed & mask_(x_, y_) : listed;
        cores(x_, y_) = hits(x_, y_) & hits(x_ + 1, y_) & hits(x_, y_ + 1) & hits(x_ + 1, y_ + 1);
        const hl::RDom column(0, size_.width - 2);
        total(y_) += cast<std::uint16_t>(cores(column, y_) | cores(column + 1, y_) | cores(column, y_ + 1) |
                                         cores(column + 1, y_ + 1));
        sums(y_) = total(y_);

        const hl::Var strip, row;
        sums.split(y_, strip, row, 64);
        if (is_parallel_) sums.parallel(strip);
        total.compute_at(sums, row).update().atomic().vectorize(column.x, 64);
        for (hl::Func stage : {hits, cores}) {
            stage.store_at(sums, strip).compute_at(sums, row).vectorize(x_, 64);
        }
        return sums;
    }

    hl::Func define_presence(const Sampling& sampling) {
        hl::Func cells, columns, presence;
        const hl::Expr value =
            frame_(sampling.byte_in(ChannelOrder::bgr), x_ * sampling.step, y_ * sampling.step);
        const hl::Expr is_past =
            sampling.polarity == Polarity::above ? value > sampling.threshold : value < sampling.threshold;
        cells(x_, y_) = cast<std::uint8_t>(is_past) & mask_(x_ * sampling.step, y_ * sampling.step);
        const hl::RDom row(0, grid_.height - 1);
        const hl::Expr solid =
            (cells(x_, row) & cells(x_ + 1, row) & cells(x_, row + 1) & cells(x_ + 1, row + 1)) != 0;
        columns(x_) = {0, grid_.height, 0};
        columns(x_) = {columns(x_)[0] + cast<std::int32_t>(solid),
                       hl::select(solid, hl::min(columns(x_)[1], row), columns(x_)[1]),
                       hl::select(solid, row, columns(x_)[2])};
        presence(x_) = columns(x_);

        cells.compute_root().vectorize(x_, 16);
        if (is_parallel_) cells.parallel(y_, 32);
        presence.vectorize(x_, 32);
        columns.compute_at(presence, x_).vectorize(x_).update().vectorize(x_);
        return presence;
    }

    Size size_;
    Size grid_;
    bool is_front_;
    bool is_parallel_;
    // Halide 14 takes recent AMD processors for Sapphire Rapids, and emits instructions that they lack.
    hl::Target target_ = hl::get_host_target()
                             .without_feature(hl::Target::AVX512_SapphireRapids)
                             .with_feature(hl::Target::NoAsserts);
    hl::Var x_, y_;
    hl::ImageParam frame_{hl::UInt(8), 3};
    hl::Buffer<std::uint32_t> cube_;
    hl::Buffer<std::uint8_t> mask_;
    hl::Buffer<std::uint16_t> row_sums_;
    hl::Buffer<std::int32_t> areas_, firsts_, lasts_;
    hl::Pipeline pipeline_;
};

}  // namespace

Measure make_halide_peer(const Model& model, Size size, bool is_parallel) {
    Each<Side, std::shared_ptr<HalideSide>> sides;
    for (const Side side : both_sides) {
        sides[side] = std::make_shared<HalideSide>(model, side, size, is_parallel);
    }
    return [sides](Side side, const ImageView& view) { return sides[side]->measure(view); };
}

}  // namespace oresight::bench
