#include "service/simulation/gige/camera_description.hpp"

#include <arv.h>
#include <fmt/format.h>

#include "service/simulation/gige/pixel_writer.hpp"

namespace oresight {
namespace {

/// It means nothing to the fake camera.
constexpr std::uint32_t gain_register = 0x40c;

class Description {
public:
    /// `rest` is what the node has beside its register.
    void add(std::string_view kind, std::string_view name, std::uint32_t address, std::string_view rest,
             int bytes = 4) {
        add_node(kind, name, fmt::format("{}<pValue>{}Register</pValue>", rest, name));
        nodes_ += fmt::format(
            R"(<IntReg Name="{}Register"><Address>{:#x}</Address><Length>{}</Length><AccessMode>RW</AccessMode>)"
            "<pPort>Device</pPort><Cachable>NoCache</Cachable><Sign>Unsigned</Sign><Endianess>BigEndian</"
            "Endianess></IntReg>",
            name, address, bytes);
    }
    void add_node(std::string_view kind, std::string_view name, std::string_view content) {
        listed_ += fmt::format("<pFeature>{}</pFeature>", name);
        nodes_ += fmt::format(R"(<{0} Name="{1}">{2}</{0}>)", kind, name, content);
    }

    [[nodiscard]] std::string text() const {
        return fmt::format(
            R"(<?xml version="1.0" encoding="utf-8"?><RegisterDescription ModelName="Simulated" VendorName="oresight" )"
            R"(SchemaMajorVersion="1" SchemaMinorVersion="1" SchemaSubMinorVersion="0">)"
            R"(<Category Name="Root">{}</Category>{}<Port Name="Device"/></RegisterDescription>)",
            listed_, nodes_);
    }

private:
    std::string listed_;
    std::string nodes_;
};

std::string range_of(int least, int most) {
    return fmt::format("<Min>{}</Min><Max>{}</Max>", least, most);
}

}  // namespace

std::string camera_description(Size size, bool has_clock) {
    Description camera;
    camera.add("Integer", "Width", ARV_FAKE_CAMERA_REGISTER_WIDTH, range_of(size.width, size.width));
    camera.add("Integer", "Height", ARV_FAKE_CAMERA_REGISTER_HEIGHT, range_of(size.height, size.height));
    std::string formats;
    for (const CameraFormat& format : camera_formats()) {
        formats +=
            fmt::format(R"(<EnumEntry Name="{}"><Value>{}</Value></EnumEntry>)", format.name, format.code);
    }
    camera.add("Enumeration", "PixelFormat", ARV_FAKE_CAMERA_REGISTER_PIXEL_FORMAT, formats);
    camera.add_node(
        "IntSwissKnife", "PayloadSize",
        fmt::format(
            R"(<pVariable Name="FORMAT">PixelFormat</pVariable><Formula>{} * ((FORMAT &gt;&gt; 16) &amp; 255) / 8</Formula>)",
            size.pixels()));
    camera.add("Command", "AcquisitionStart", ARV_FAKE_CAMERA_REGISTER_ACQUISITION,
               "<CommandValue>1</CommandValue>");
    camera.add("Command", "AcquisitionStop", ARV_FAKE_CAMERA_REGISTER_ACQUISITION,
               "<CommandValue>0</CommandValue>");
    camera.add("Float", "ExposureTime", ARV_FAKE_CAMERA_REGISTER_EXPOSURE_TIME_US, range_of(10, 1'000'000));
    camera.add("Integer", "Gain", gain_register, range_of(0, 24) + "<Inc>2</Inc>");
    if (has_clock) {
        camera.add("Command", "TimestampLatch", latch_register, "<CommandValue>1</CommandValue>");
        camera.add("Integer", "TimestampLatchValue", clock_register, "", 8);
    }
    return camera.text();
}

}  // namespace oresight
