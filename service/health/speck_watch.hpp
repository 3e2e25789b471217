#pragma once

#include "service/health/probes.hpp"
#include "service/recipe/recipe.hpp"

namespace oresight::health {

/// Finds hits that stay in one place with no piece around them. One thread at a time uses it.
class SpeckWatch {
public:
    /// Takes a sampled frame, and costs nothing unless a speck is likely or known.
    void note(ImageView frame, const Recipe& recipe, Side side, bool is_likely);

    /// Where they are and what to check, or nothing.
    [[nodiscard]] std::string diagnosis() const;

private:
    struct Spot {
        int x = 0;
        int y = 0;
        int sightings = 1;
        bool is_speck = false;
    };
    class Scene;

    void search(const Scene& scene);

    Size frame_size_;
    std::vector<Spot> spots_;
    int looks_until_search_ = 0;
    int looks_between_searches_ = 0;
};

}  // namespace oresight::health
