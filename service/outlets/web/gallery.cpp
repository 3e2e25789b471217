#include "service/outlets/web/gallery.hpp"

#include "kernels/host.hpp"
#include "service/codec/matrix.hpp"
#include "service/domain/totals.hpp"
#include "service/explain/strip_stack.hpp"
#include "service/outlets/web/recipe_json.hpp"
#include "service/pieces/stream.hpp"

namespace oresight::web {
namespace {

constexpr std::size_t most_portraits = 500;
constexpr int most_new_in_a_group = 40;
constexpr int portrait_side = 112;

/// The front frames, as far up as they follow each other.
StripStack stack_of(std::span<const KeptPair> preview) {
    StripStack stack;
    for (auto pair = preview.rbegin(); pair != preview.rend(); ++pair) {
        const Verdict* verdict = pair->record.result->verdict();
        const bool follows = pair == preview.rbegin() || (pair->recipe == preview.back().recipe &&
                                                          strip_number(pair->record.frame).value_or(0) + 1 ==
                                                              strip_number(std::prev(pair)->record.frame));
        if (verdict == nullptr || !pair->frames[Side::front] || !follows) break;
        const Picture picture = decode(pair->frames[Side::front]->payload(),
                                       pair->recipe->decoding_for(Side::front), allocate_pages);
        if (!stack.add_above(picture.view, verdict->judged())) break;
    }
    return stack;
}

}  // namespace

void Gallery::add(std::span<const KeptPair> preview) {
    if (preview.empty() || std::exchange(last_seq_, preview.back().record.seq) == preview.back().record.seq) {
        return;
    }
    const Verdict* verdict = preview.back().record.result->verdict();
    if (verdict == nullptr || (preview.size() == 1 && !verdict->present())) return;
    const StripStack stack = stack_of(preview);
    if (stack.pieces().empty()) return;
    const cv::Mat3b frame = stack.picture();
    std::map<Group, int> taken;
    for (const Piece& piece : stack.pieces()) {
        const Group group(kind_of(*verdict, piece), piece.decision);
        if (piece.top < 0 || piece.is_repeat || ++taken[group] > most_new_in_a_group) continue;
        const cv::Mat3b near = close_up_of(frame, piece, preview.back().recipe->model->sampling.step);
        keep(preview.back().recipe, group,
             {.time = preview.back().record.time,
              .piece = piece,
              .picture = to_data_url(thumbnail_of(view_of(near), portrait_side))});
    }
}

void Gallery::keep(const SharedRecipe& recipe, const Group& group, Portrait portrait) {
    const std::scoped_lock lock(mutex_);
    if (recipe_ && recipe_->hash != recipe->hash) groups_.clear();
    recipe_ = recipe;
    groups_[group].push_back(std::make_shared<Portrait>(std::move(portrait)));
    for (auto& [key, portraits] : groups_) {
        while (portraits.size() > most_portraits / groups_.size()) portraits.pop_front();
    }
}

Json Gallery::describe(std::size_t most_of_a_group) const {
    std::unique_lock lock(mutex_);
    const auto groups = groups_;
    const SharedRecipe recipe = recipe_;
    lock.unlock();
    const Limits limits = recipe ? possible_limits(*recipe) : Limits();
    Json pieces = Json::array();
    for (const auto& [group, portraits] : groups) {
        for (std::size_t place = 0; place < std::min(portraits.size(), most_of_a_group); ++place) {
            const auto& [time, piece, picture] = *portraits[portraits.size() - 1 - place];
            Json values = Json::array();
            for (const Limit& limit : limits.all()) {
                values.push_back(feature_json(limit.feature, limit.value_of(piece)));
            }
            pieces.push_back({{"time", to_iso(time)},
                              {"class", group.first},
                              {"decision", name_of(piece.decision)},
                              {"unknown", piece.is_unknown},
                              {"values", std::move(values)},
                              {"picture", picture}});
        }
    }
    return {{"recipe_hash", recipe ? recipe->hash : ""}, {"pieces", std::move(pieces)}};
}

}  // namespace oresight::web
