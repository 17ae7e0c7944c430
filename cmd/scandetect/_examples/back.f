! Back substitution in Fortran: a scan that runs backwards, in place.
!   scandetect back.f
!   scandetect run back.f 'u=[1, 1, 1]' 'x=[1, 2, 4]'
      SUBROUTINE BACK(N, U, X)
      DOUBLE PRECISION U(N), X(N)
      DO 10 I = N - 1, 1, -1
   10 X(I) = X(I) - U(I)*X(I+1)
      END
