#pragma once

#include "tools/cli/command_line.hpp"

/// Each command has a file of its name, with its options and its work.
namespace oresight::tools {

void add_serve_command(Command program);
void add_replay_command(Command program);
void add_check_command(Command program);
void add_record_command(Command program);
void add_teach_command(Command program);
void add_explain_command(Command program);
void add_image_command(Command program);
void add_query_command(Command program);
void add_export_command(Command program);
void add_report_command(Command program);
void add_send_command(Command program);
void add_simulate_command(Command program);
void add_sorter_command(Command program);
void add_pulse_command(Command program);
void add_bench_command(Command program);
void add_cameras_command(Command program);
void add_devices_command(Command program);

}  // namespace oresight::tools
