#include "service/domain/fate.hpp"

#include "service/base/json.hpp"

namespace oresight {

std::string with_fates(const std::string& json, const Fates& fates) {
    Json result = Json::parse(json);
    if (fates.plc) result["plc"] = name_of(*fates.plc);
    for (std::size_t index = 0; index < fates.shots.size(); ++index) {
        (result.contains("pieces") ? result["pieces"].at(index) : result)["fate"] =
            name_of(fates.shots[index]);
    }
    return to_line(result);
}

}  // namespace oresight
