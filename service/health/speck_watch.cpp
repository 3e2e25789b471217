#include "service/health/speck_watch.hpp"

#include <algorithm>

#include "kernels/cpu/stages.hpp"

namespace oresight::health {
namespace {

constexpr int sightings_of_a_speck = 8;
constexpr std::size_t most_spots = 64;
constexpr int cell_side = 32;

}  // namespace

class SpeckWatch::Scene {
public:
    Scene(const ImageView& frame, const Recipe& recipe, Side side)
        : view_(frame, *recipe.model, side),
          model_(*recipe.model),
          reach_(std::max(4, recipe.shortest_piece() / 2)) {}

    [[nodiscard]] bool is_hit(int x, int y) const {
        const auto [width, height] = view_.frame().size;
        return x >= 0 && y >= 0 && x < width && y < height &&
               model_.cube.contains(view_.frame().colour_at(x, y)) &&
               (!model_.mask_sums || view_.keeps(x, y));
    }

    /// It belongs to a 2x2 block of hits.
    [[nodiscard]] bool counts(int x, int y) const {
        const auto with = [&](int dx, int dy) {
            return is_hit(x + dx, y) && is_hit(x, y + dy) && is_hit(x + dx, y + dy);
        };
        return is_hit(x, y) && (with(1, 1) || with(1, -1) || with(-1, 1) || with(-1, -1));
    }

    /// Noise takes a speck's pixels in and out of the cube.
    [[nodiscard]] bool has_hit_near(int x, int y) const {
        return is_hit(x, y) || is_hit(x + 1, y) || is_hit(x - 1, y) || is_hit(x, y + 1) || is_hit(x, y - 1);
    }

    /// Whatever is there fits in a ring that is too small for a piece.
    [[nodiscard]] bool is_alone(int x, int y) const {
        const auto [width, height] = view_.frame().size;
        int set = 0;
        for (const int dy : {-reach_, 0, reach_}) {
            for (const int dx : {-reach_, 0, reach_}) {
                if (view_.is_set(std::clamp(x + dx, 0, width - 1), std::clamp(y + dy, 0, height - 1))) ++set;
            }
        }
        return set <= 2;
    }

private:
    PresenceView view_;
    const Model& model_;
    int reach_;
};

void SpeckWatch::note(ImageView frame, const Recipe& recipe, Side side, bool is_likely) {
    if (std::exchange(frame_size_, frame.size) != frame.size) spots_.clear();
    if (!is_likely) {
        std::erase_if(spots_, [](const Spot& spot) { return !spot.is_speck; });
        looks_between_searches_ = 0;
    }
    const bool searches = --looks_until_search_ < 0 && is_likely && diagnosis().empty();
    looks_until_search_ = std::max(looks_until_search_, 0);
    if (!searches && spots_.empty()) return;

    std::vector<std::uint8_t> smooth;
    if (recipe.model->prefilter) frame = cpu::transformed(*recipe.model->prefilter, frame, smooth);
    const Scene scene(frame, recipe, side);
    for (Spot& spot : spots_) {
        const int change = !scene.has_hit_near(spot.x, spot.y) ? -2 : scene.is_alone(spot.x, spot.y) ? 1 : 0;
        spot.sightings = std::min(spot.sightings + change, 2 * sightings_of_a_speck);
        spot.is_speck = spot.is_speck || spot.sightings >= sightings_of_a_speck;
    }
    std::erase_if(spots_, [](const Spot& spot) { return spot.sightings <= 0; });
    if (!searches) return;
    search(scene);
    // Where every piece has ore, nothing will be found, so it is tried ever more rarely.
    looks_until_search_ = looks_between_searches_ = std::min(2 * looks_between_searches_ + 4, 48);
}

void SpeckWatch::search(const Scene& scene) {
    for (int top = 0; top < frame_size_.height; top += cell_side) {
        for (int left = 0; left < frame_size_.width && spots_.size() < most_spots; left += cell_side) {
            // Every 2x2 block has a pixel in an even row and an even column.
            for (int place = 0; place < cell_side * cell_side / 4; ++place) {
                const int x = left + place * 2 % cell_side;
                const int y = top + place * 2 / cell_side * 2;
                if (!scene.counts(x, y)) continue;
                const auto is_here = [&](const Spot& spot) { return spot.x == x && spot.y == y; };
                if (scene.is_alone(x, y) && std::ranges::none_of(spots_, is_here)) spots_.push_back({x, y});
                break;
            }
        }
    }
}

std::string SpeckWatch::diagnosis() const {
    const auto speck = std::ranges::find(spots_, true, &Spot::is_speck);
    if (speck == spots_.end()) return "";
    return fmt::format(
        "counts a speck at x {}, y {} as ore in every frame; clean its window and the chute there", speck->x,
        speck->y);
}

}  // namespace oresight::health
