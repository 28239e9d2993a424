/* Computed goto, a large switch, setjmp, an irreducible loop, and a loop that only exit leaves. */
/* { dg-variants {"" -g} } */
#include <setjmp.h>
#include <stdlib.h>
#include "site.h"
SITE(op_add) SITE(op_skip) SITE(case_hot) SITE(case_rest) SITE(caught) SITE(survived)
SITE(left) SITE(right) SITE(turn)

OPAQUE void interpret(const unsigned char *code) {
  static void *const labels[] = {&&stop, &&add, &&skip};
  goto *labels[*code++];
add:
  op_add();
  goto *labels[*code++];
skip:
  op_skip();
  goto *labels[*code++];
stop:;
}

static volatile int sink;
#define CASE(n) case n: sink = n * n; break;
#define TEN(n) CASE(n##0) CASE(n##1) CASE(n##2) CASE(n##3) CASE(n##4) CASE(n##5) CASE(n##6) CASE(n##7) CASE(n##8) CASE(n##9)
OPAQUE void dispatch(int i) {
  switch (i) {
  TEN(1) TEN(2) TEN(3) TEN(4) TEN(5) TEN(6) TEN(7) TEN(8)
  case 5: case_hot(); break;
  default: case_rest();
  }
}

static jmp_buf landing;
OPAQUE void maybe_jump(int i) { if (i % 4 == 0) longjmp(landing, 1); }
OPAQUE void guarded(int i) {
  if (setjmp(landing)) { caught(); return; }
  maybe_jump(i);
  survived();
}

OPAQUE void two_entries(int start, int n) {
  if (start) goto second;
first:
  left();
second:
  right();
  if (--n) goto first;
}

OPAQUE void leave_at(int i) { if (i == 7000) exit(0); }

int main(void) {
  for (int i = 0; i < 1000; i++) {
    interpret((const unsigned char *)"\1\1\2\1");
    dispatch(i % 100);
    dispatch(5);
    guarded(i);
    two_entries(i % 4, 10);
  }
  for (int i = 1;; i++) {
    turn();
    leave_at(i);
  }
}

/* { dg-final { call-total op_add 3000 } } */
/* { dg-final { call-total op_skip 1000 } } */
/* { dg-final { call-total case_hot 1010 } } */
/* { dg-final { call-total case_rest 190 } } */
/* { dg-final { call-total caught 250 } } */
/* { dg-final { call-total survived 750 } } */
/* { dg-final { call-total left 9250 } } */
/* { dg-final { call-total right 10000 } } */
/* { dg-final { call-total turn 7000 } } */
