# Include this in a Makefile whose CC and CXX are the plugin's clang.
STACK_PLUGIN ?= /usr/lib/libstack.so
# ccache hashes the plugin only if -fplugin names it, and NOLINT comments only if -C keeps them.
STACK_FLAGS = -fplugin=$(STACK_PLUGIN) -fpass-plugin=$(STACK_PLUGIN) '-Rpass=^stack$$' -Xclang -C
%.o: override CFLAGS += $(STACK_FLAGS)
%.o: override CXXFLAGS += $(STACK_FLAGS)
