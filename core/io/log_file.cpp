#include "io/log_file.hpp"

#include <algorithm>

namespace adsegment::io {

std::string format_option_hint(const std::string& option_name) {
  std::string flag = option_name;
  std::replace(flag.begin(), flag.end(), '_', '-');
  return "Give `" + option_name + "` in log_file(), or --" + flag + " to the command";
}

}  // namespace adsegment::io
