C     Back substitution in a bidiagonal system.
!#: finds x scan operator=affine
      SUBROUTINE BACK(N, U, X)
      DOUBLE PRECISION U(N), X(N)
      DO 10 I = N - 1, 1, -1
   10 X(I) = X(I) - U(I)*X(I+1)
      END
