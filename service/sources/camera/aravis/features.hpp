#pragma once

#include <optional>
#include <vector>

#include "service/sources/camera/aravis/glib.hpp"
#include "service/sources/camera/settings.hpp"

namespace oresight::aravis {

/// A device's GenICam features. Failures throw `Error`.
class Features {
public:
    explicit Features(ArvDevice* device) : device_(device) {}

    [[nodiscard]] bool has(const char* name) const;
    /// The error names the feature, and what the camera allows.
    void set(const CameraSettings::Feature& feature) const;
    /// For what only some cameras have, or allow just now.
    void try_to_set(const CameraSettings::Feature& feature) const;

    /// Empty where it has no such feature.
    [[nodiscard]] std::string text_of(const char* name) const;
    [[nodiscard]] std::int64_t integer(const char* name) const;
    [[nodiscard]] std::vector<std::string> choices(const char* name) const;

private:
    [[nodiscard]] ArvGcNode* node_for(const std::string& name) const;
    [[nodiscard]] std::string advice_on_unknown(const std::string& name) const;
    void write(ArvGcNode* node, const std::string& value) const;

    ArvDevice* device_;
};

}  // namespace oresight::aravis
