#include "service/pieces/stream.hpp"

#include "service/base/text.hpp"
#include "service/pieces/counting_finder.hpp"
#include "service/pieces/taught_finder.hpp"

namespace oresight {

std::optional<std::uint64_t> strip_number(std::string_view id) {
    const std::size_t start = id.find_last_not_of("0123456789") + 1;
    // `record` and `after: move` add "~2" to a name that is taken, and that is no strip's number.
    if (id.substr(0, start).ends_with('~')) return std::nullopt;
    return parse_number<std::uint64_t>(id.substr(start));
}

PieceStream::PieceStream(SharedRecipe recipe, Size strip, Inspector& seams)
    : recipe_(std::move(recipe)),
      step_(recipe_->model->sampling.step),
      seams_(seams),
      joiners_{SeamJoiner(recipe_->model, Side::front), SeamJoiner(recipe_->model, Side::back)} {
    if (recipe_->has_classifier()) {
        finder_ = std::make_unique<TaughtFinder>(*recipe_, strip);
    } else {
        finder_ = std::make_unique<CountingFinder>(*recipe_, strip.width);
    }
}

bool PieceStream::takes(const Recipe& recipe, const Strip& strip) const {
    const auto teaching_of = [](const Recipe& each) {
        return std::pair(each.taught ? each.taught->digest : 0, each.accepted_classes);
    };
    return recipe.model == recipe_->model && recipe.pieces == recipe_->pieces &&
           teaching_of(recipe) == teaching_of(*recipe_) &&
           std::ranges::all_of(sides_of(recipe_->cameras),
                               [&](Side side) { return joiners_[side].takes(*strip[side].ends); });
}

std::vector<Piece> PieceStream::add(const Strip& strip) {
    for (const Side side : sides_of(recipe_->cameras)) {
        joiners_[side].add(*strip[side].ends, *strip[side].cells, seams_, waiting_[side]);
        margin_ = std::max(margin_, strip[side].ends->margin);
    }
    last_top_ = std::exchange(height_, height_ + strip[Side::front].ends->height / step_);
    finder_->add(waiting_);
    return finder_->take(last_top_);
}

std::vector<Piece> PieceStream::close() {
    for (const Side side : sides_of(recipe_->cameras)) joiners_[side].close(seams_, waiting_[side]);
    finder_->close(waiting_);
    return finder_->take(last_top_);
}

int PieceStream::rows_in_play() const {
    // A piece that starts on a picture's first row is cut, so one more row shows that it did not.
    return static_cast<int>(height_ - finder_->depends_from() + 1) * step_ +
           std::max(recipe_->pieces->back_down, 0) + margin_;
}

}  // namespace oresight
