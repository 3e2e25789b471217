#include "service/taught/traits.hpp"

#include <fmt/core.h>

namespace oresight {
namespace {

std::vector<TraitInfo> describe_surface() {
    std::vector<TraitInfo> traits;
    for (const std::string aspect : {"brightness", "blueness", "redness", "grain"}) {
        const float grain = aspect == "brightness" ? 1.5F : aspect == "grain" ? 5.0F : 3.0F;
        traits.push_back({aspect, grain});
        traits.push_back({"spread of " + aspect, 0.12F});
        for (const char* rank : {"lowest", "low", "median", "high", "highest"}) {
            traits.push_back({fmt::format("{} {}", rank, aspect), grain});
        }
        traits.push_back({aspect + " towards the rim", 0.1F, false});
    }
    for (const char* pair : {"brightness with blueness", "brightness with redness", "blueness with redness",
                             "brightness with grain"}) {
        traits.push_back({pair, 0.1F, false});
    }
    for (const char* aspect : {"brightness", "blueness", "redness"}) {
        for (const char* scale : {"fine", "coarse"}) {
            traits.push_back({fmt::format("{} texture of {}", scale, aspect), 0.12F});
        }
    }
    for (const char* ratio :
         {"grain against fine texture", "fine against coarse texture", "coarse texture against spread"}) {
        traits.push_back({ratio, 0.05F, false});
    }
    return traits;
}

}  // namespace

std::vector<TraitInfo> describe_traits(int cameras) {
    std::vector<TraitInfo> traits{{"area", 0.1F},
                                  {"diameter", 0.5F, false},
                                  {"length", 0.05F},
                                  {"breadth", 0.05F, false},
                                  {"elongation", 0.04F},
                                  {"concavity", 0.25F},
                                  {"misfit to an ellipse", 0.25F, false},
                                  {"angularity", 0.15F},
                                  {"triangularity", 0.05F, false},
                                  {"lopsidedness", 0.05F, false}};
    for (int camera = 0; camera < cameras; ++camera) {
        for (TraitInfo& trait : describe_surface()) {
            if (cameras > 1) trait.name += camera == 0 ? " (front)" : " (back)";
            traits.push_back(std::move(trait));
        }
    }
    return traits;
}

}  // namespace oresight
