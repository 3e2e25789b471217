#pragma once

#include "service/pieces/taught_finder.hpp"
#include "service/teach/plate.hpp"

namespace oresight::teach {

/// What finds a feed's pieces.
struct Finder {
    /// It has a taught background, and no classes yet. It is not a stream's, since sheets stand alone.
    Recipe recipe;
    PieceSizes sizes;
    /// Where it has learnt from labels: for each fold, a recipe that was taught without that fold.
    std::vector<Recipe> without_fold;
    /// Its feed had patches like shadows that no piece cast, so it seeks no grey stones among other pieces.
    bool saw_stray_shadows = false;

    /// As a finder would that has not seen the sheet's labels.
    [[nodiscard]] std::vector<Found> find_in(const ReadSheet& read) const;
};

/// Throws `Error` where no piece stands out, or the back camera's view does not fit the front's.
Finder teach_finder(const Feed& feed, const Listener& listener);

/// A labelled piece, and the found one that it is.
struct Match {
    std::size_t polygon = 0;
    std::size_t piece = 0;
    /// Of their boxes, as a share of both together. It is above a half.
    double overlap = 0;
};
std::vector<Match> match_pieces(std::span<const Polygon> polygons, std::span<const Found> pieces);

}  // namespace oresight::teach
