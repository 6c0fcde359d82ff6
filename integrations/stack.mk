# Include this in a Makefile. It checks what CC and CXX compile with CFLAGS and CXXFLAGS, if they are clang.
STACK_PLUGIN ?= /usr/lib/libstack.so

# Assembling and linking do not use these flags, and must not warn of that. ccache hashes the plugin only if
# -fplugin names it. libtool would take a bare -Rpass for a run path.
STACK_FLAGS = --start-no-unused-arguments -fplugin=$(STACK_PLUGIN) -fpass-plugin=$(STACK_PLUGIN) \
  -Xclang=-Rpass=^stack$$.? --end-no-unused-arguments
# A make that inherits the flags expands them again. A `$` at the end would eat the next space, but `$.` stays.
. := $$.

# The flags for compiler $1, which is asked once whether it takes them.
stack_flags_for = $(call stack_ask,stack_takes_$(subst :,_,$(subst =,_,$(subst $() ,_,$1))),$1)
stack_ask = $(if $($1),,$(eval $1 := $(shell $2 --start-no-unused-arguments -Xclang=-w -E - </dev/null >/dev/null 2>&1 \
  && echo yes || echo no)))$(if $(filter yes,$($1)),$(STACK_FLAGS))

# A make above this one may have added them already.
ifeq ($(findstring -fpass-plugin=$(STACK_PLUGIN),$(value CFLAGS)),)
%: private override CFLAGS += $(call stack_flags_for,$(CC))
endif
ifeq ($(findstring -fpass-plugin=$(STACK_PLUGIN),$(value CXXFLAGS)),)
%: private override CXXFLAGS += $(call stack_flags_for,$(CXX))
endif
