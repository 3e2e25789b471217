#pragma once

#include "service/recipe/recipe.hpp"
#include "service/sources/recording/recording.hpp"

namespace oresight::teach {

/// How the back camera's picture lies on the front one's.
struct BackView {
    bool is_mirrored = false;
    /// In pixels.
    int right = 0;
    int down = 0;
    /// How well the outlines then agree, up to 1.
    double agreement = 0;

    /// As in "back: mirrored, back_shift: [8, 0]".
    [[nodiscard]] std::string as_yaml() const;
};

/// Lays the two cameras' solid cells over each other in every way, up to a quarter of the picture apart.
class BackViewSurvey {
public:
    BackViewSurvey(const Recipe& recipe, const Recording& recording, bool is_stream);

    /// Nothing where the outlines do not agree, or do so both mirrored and not.
    [[nodiscard]] std::optional<BackView> best() const;
    /// Whether `best` is clearly better than what the recipe says.
    [[nodiscard]] bool contradicts_recipe() const;

private:
    /// Not mirrored, and mirrored.
    std::array<BackView, 2> candidates_;
    double stated_agreement_ = 0;
};

}  // namespace oresight::teach
