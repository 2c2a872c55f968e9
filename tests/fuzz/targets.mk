# Read by scripts/fuzz after the Makefile, whose flags it uses.
fuzz-%: $(srcdir)/tests/fuzz/%.c $(srcdir)/tests/fuzz/fuzz.h libargotop.a
	$(AM_V_CCLD)$(COMPILE) -fsanitize=fuzzer -o $@ $< $(LDADD) $(LIBS)
