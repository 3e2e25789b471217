#include "service/pieces/stream.hpp"

#include "service/base/text.hpp"

namespace oresight {

std::optional<std::uint64_t> strip_number(std::string_view id) {
    const std::size_t start = id.find_last_not_of("0123456789") + 1;
    // That is how a name is saved which was taken already.
    if (id.substr(0, start).ends_with('~')) return std::nullopt;
    return parse_number<std::uint64_t>(id.substr(start));
}

PieceStream::PieceStream(SharedRecipe recipe, int width, Inspector& seams)
    : recipe_(std::move(recipe)),
      step_(recipe_->model->sampling.step),
      back_down_(recipe_->pieces.value().back_down / step_),
      seams_(seams),
      joiners_{SeamJoiner(recipe_->model, Side::front), SeamJoiner(recipe_->model, Side::back)},
      labeller_(*recipe_, width),
      back_row_(back_down_) {}

bool PieceStream::takes(const Recipe& recipe, const Strip& strip) const {
    return recipe.model == recipe_->model && recipe.pieces == recipe_->pieces &&
           std::ranges::all_of(sides_of(recipe_->cameras),
                               [&](Side side) { return joiners_[side].takes(*strip[side].ends); });
}

std::vector<Piece> PieceStream::add(const Strip& strip) {
    for (const Side side : sides_of(recipe_->cameras)) {
        joiners_[side].add(*strip[side].ends, *strip[side].cells, seams_, waiting_[side]);
        margin_ = std::max(margin_, strip[side].ends->margin);
    }
    last_top_ = std::exchange(height_, height_ + strip[Side::front].ends->height / step_);
    std::int64_t rows = waiting_[Side::front].solid.size();
    if (recipe_->cameras > 1) {
        rows = std::min(rows, back_row_ + waiting_[Side::back].counts.size() - labeller_.rows());
    }
    label(static_cast<int>(std::max<std::int64_t>(rows, 0)));
    return labeller_.take(last_top_);
}

std::vector<Piece> PieceStream::close() {
    for (const Side side : sides_of(recipe_->cameras)) joiners_[side].close(seams_, waiting_[side]);
    // Eroding leaves the grid one row smaller.
    label(waiting_[Side::front].solid.size() - 1);
    labeller_.close();
    return labeller_.take(last_top_);
}

void PieceStream::label(int rows) {
    Cells& front = waiting_[Side::front];
    Rows<CellCount>& back = waiting_[Side::back].counts;
    const auto back_index = [this] {
        return static_cast<int>(std::min<std::int64_t>(labeller_.rows() - back_row_, INT32_MAX));
    };
    for (int row = 0; row < rows; ++row) {
        labeller_.add_row(front.solid[row], front.counts[row], back[back_index()]);
    }
    front.solid.drop_first(rows);
    front.counts.drop_first(rows);
    const int used = std::clamp(back_index(), 0, back.size());
    back.drop_first(used);
    back_row_ += used;
}

int PieceStream::rows_in_play() const {
    // A piece that starts on a picture's first row is cut, so one more row shows that it did not.
    return static_cast<int>(height_ - labeller_.open_from() + 1 + std::max(back_down_, 0)) * step_ + margin_;
}

}  // namespace oresight
