#pragma once

#include "service/base/json.hpp"
#include "service/store/archive.hpp"

namespace oresight::web {

/// A pair's result with its frames as small JPEGs, on which the inspection is drawn. One thread at a time
/// uses it.
class Pictures {
public:
    /// Each lane's last one is kept, so that many viewers cost no more than one.
    const std::string& of(const KeptPair& pair);
    /// Throws `Error` where its result or its recipe cannot be read.
    static std::string of(const Archive::Saved& saved);

private:
    std::map<std::string, std::pair<Seq, std::string>> last_;
};

/// Throws `Error` where the file is gone.
Json result_of(const Archive::Saved& saved);

}  // namespace oresight::web
