#include "core/system/cgroup.hpp"

#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

namespace geoshard {
namespace {

/// The files of /proc and /sys as a container shows them.
class Cgroups : public testing::Test {
 protected:
  void TearDown() override { std::filesystem::remove_all(root); }

  void write(const std::string& path, const std::string& text) const {
    std::filesystem::create_directories(std::filesystem::path(root + path).parent_path());
    std::ofstream(root + path) << text << '\n';
  }

  void mount_version_2(const std::string& own_group) const {
    write("/proc/self/cgroup", "0::" + own_group);
    write("/proc/self/mountinfo",
          "22 1 8:1 / / rw - ext4 /dev/sda1 rw\n"
          "30 22 0:26 / /sys/fs/cgroup rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate");
  }

  std::string root = testing::TempDir() + "cgroups-" + std::to_string(getpid());
};

TEST_F(Cgroups, HaveNoLimitUnlessOneIsSet) {
  EXPECT_FALSE(cgroup_cores(root));
  mount_version_2("/");
  write("/sys/fs/cgroup/cpu.max", "max 100000");
  write("/sys/fs/cgroup/memory.max", "max");
  write("/sys/fs/cgroup/memory.high", "max");
  EXPECT_FALSE(cgroup_cores(root));
  EXPECT_FALSE(cgroup_memory_bytes(root));
}

TEST_F(Cgroups, AContainerWithANamespaceSeesItsOwnAtTheTop) {
  mount_version_2("/");
  write("/sys/fs/cgroup/cpu.max", "250000 100000");
  write("/sys/fs/cgroup/memory.max", "8000");
  EXPECT_EQ(cgroup_cores(root), 2.5);
  EXPECT_EQ(cgroup_memory_bytes(root), 8000);
  write("/sys/fs/cgroup/memory.high", "6000");
  EXPECT_EQ(cgroup_memory_bytes(root), 6000);
}

TEST_F(Cgroups, TheLeastOfNestedGroupsHolds) {
  mount_version_2("/pods/pod:1/job");
  write("/sys/fs/cgroup/pods/cpu.max", "800000 100000");
  write("/sys/fs/cgroup/pods/pod:1/cpu.max", "150000 50000");
  write("/sys/fs/cgroup/pods/pod:1/job/cpu.max", "max 100000");
  write("/sys/fs/cgroup/pods/other/cpu.max", "10000 100000");
  write("/sys/fs/cgroup/pods/memory.high", "3000");
  write("/sys/fs/cgroup/pods/pod:1/job/memory.max", "5000");
  EXPECT_EQ(cgroup_cores(root), 3);
  EXPECT_EQ(cgroup_memory_bytes(root), 3000);
}

TEST_F(Cgroups, Version1WithOnlyTheContainersPartMounted) {
  write("/proc/self/cgroup",
        "5:cpuset:/elsewhere\n4:cpu,cpuacct:/docker/a/inner\n3:memory:/docker/a/inner\n0::/");
  write("/proc/self/mountinfo",
        "31 30 0:27 /docker/a /sys/fs/cgroup/cpuset ro - cgroup cgroup rw,cpuset\n"
        "32 30 0:28 /docker/a /sys/fs/cgroup/cpu,cpuacct ro - cgroup cgroup rw,cpu,cpuacct\n"
        "33 30 0:29 /docker/a /sys/fs/cgroup/memory ro master:9 - cgroup cgroup rw,memory\n"
        "34 30 0:29 /docker/b /neighbour ro - cgroup cgroup rw,memory");
  write("/sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "50000");
  write("/sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000");
  write("/sys/fs/cgroup/cpu,cpuacct/inner/cpu.cfs_quota_us", "-1");
  write("/sys/fs/cgroup/cpu,cpuacct/inner/cpu.cfs_period_us", "100000");
  write("/sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712");
  write("/sys/fs/cgroup/memory/inner/memory.limit_in_bytes", "4096");
  write("/neighbour/memory.limit_in_bytes", "1");
  EXPECT_EQ(cgroup_cores(root), 0.5);
  EXPECT_EQ(cgroup_memory_bytes(root), 4096);
}

}  // namespace
}  // namespace geoshard
